// The game is kept in the address's fragment, so that reload, Back and a link all bring it back.

/** The fragment's settings, with `defaults` for the rest. Null unless `allowed` passes them all. */
function readAddress(defaults, allowed) {
  const settings = { ...defaults };
  for (const [name, text] of new URLSearchParams(location.hash.slice(1).toLowerCase())) {
    if (!Object.hasOwn(allowed, name) || !allowed[name](text)) return null;
    settings[name] = text;
  }
  return settings;
}

/** A step is one that Back returns from. `kept` outlives a reload, but is no part of a link. */
function writeAddress(settings, kept, isStep) {
  const fragment = `#${new URLSearchParams(settings)}`;
  if (isStep && fragment !== location.hash) history.pushState(kept, "", fragment);
  else history.replaceState(kept, "", fragment);
}

function badAddress() {
  const shown = location.hash.length > 60 ? `${location.hash.slice(0, 60)}...` : location.hash;
  return `The link's ending, ${shown}, is no game of this page, so the board is empty.`;
}
