// The game is kept in the address's fragment, so that reload, Back and a link all bring it back.
const LONGEST_QUOTE = 40; // characters of a link that a message repeats
const GAME = `${rows}x${cols}, ${lines[0].length}`;

const IS_A_FILE = location.protocol === "file:";
const SEND_THE_FILE =
  "This page is a file on your computer, so send the file too, or put it on a website.";

let visit = null; // a random number, which all the steps from one opened link share

/**
 * The fragment's settings, with `defaults` for the rest, and the parts that `allowed` refuses.
 * `isRetracing` if Back or Forward led here within one visit, which leaves preferences alone.
 */
function readAddress(defaults, allowed) {
  const settings = { ...defaults };
  const unread = [];
  // Mail and chat programs escape a link, add to it, or take in the end of the sentence around it.
  const fragment = location.hash.slice(1).toLowerCase().replace(/&(amp;)+|\?/g, "&");
  for (const [name, typed] of new URLSearchParams(fragment)) {
    const uncut = typed.replace(/%\w?$/, ""); // less the start of an escape, such as %20
    const text = uncut.replace(/[^a-z0-9_-]+$/, "");
    if (Object.hasOwn(allowed, name) && allowed[name](text)) settings[name] = text;
    else unread.push(typed ? `${name}=${typed}` : name);
  }
  const isRetracing = history.state?.visit === visit;
  visit = history.state?.visit ?? Math.random();
  return { settings, unread, isRetracing };
}

const fragmentOf = (settings) => `#${new URLSearchParams(settings)}`;

/** A step is one that Back returns from. `kept` outlives a reload, but is no part of a link. */
function writeAddress(settings, kept, isStep) {
  const fragment = fragmentOf(settings);
  kept = { ...kept, game: GAME, visit };
  try {
    if (isStep && fragment !== location.hash) history.pushState(kept, "", fragment);
    else history.replaceState(kept, "", fragment);
  } catch (error) {
    if (error.name !== "SecurityError") throw error; // a notebook's frame has no address to change
  }
}

/** What was kept with this address, unless the file has since been replaced by another game's. */
function keptWithAddress() {
  return history.state?.game === GAME ? history.state : null;
}

function remarkOn(unread) {
  if (!unread.length) return "";
  const text = unread.join("&");
  const shown = text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}...` : text;
  return `The link's "${shown}" could not be read.`;
}

if (IS_A_FILE) byId("local").textContent = SEND_THE_FILE;
