// The rules, and the board's buttons. A state is text, row by row: x, o, or - for empty.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const { rows, cols, lines } = data;
const EMPTY_BOARD = "-".repeat(rows * cols);
const OTHER = { x: "o", o: "x", "-": "-" };

const count = (state, mark) => state.split(mark).length - 1;
const withMark = (state, cell, mark) => state.slice(0, cell) + mark + state.slice(cell + 1);
const emptyCells = (state) => [...state].flatMap((mark, cell) => (mark === "-" ? [cell] : []));
const linesOf = (state, mark) => lines.filter((line) => line.every((cell) => state[cell] === mark));
const winningCells = (state) => [...linesOf(state, "x"), ...linesOf(state, "o")].flat();
const isOver = (state) => winningCells(state).length > 0 || !state.includes("-");

/** Fill the board with a button for each cell. Arrow keys move between them. */
function layOutBoard(choose) {
  const steps = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };
  const buttons = [...EMPTY_BOARD].map((_, cell) => {
    const button = document.createElement("button");
    Object.assign(button, { type: "button", className: "cell" });
    button.addEventListener("click", () => choose(cell));
    button.addEventListener("keydown", (event) => {
      if (!steps[event.key] || isShortcut(event)) return;
      const [down, right] = steps[event.key];
      const col = (cell % cols) + right;
      if (col >= 0 && col < cols) buttons[cell + down * cols + right]?.focus();
      event.preventDefault();
    });
    return button;
  });
  byId("board").append(...buttons);
  byId("board").style.setProperty("--cols", cols);
  return buttons;
}

/** An arrow key brings the focus to the board, unless a control has a use for it. */
function leadArrowsToBoard() {
  document.addEventListener("keydown", (event) => {
    const isTaken = event.target.matches(".cell, input, select") || isShortcut(event);
    if (isTaken || !event.key.startsWith("Arrow")) return;
    byId("board").querySelector(".cell:not([tabindex='-1'])").focus();
    event.preventDefault();
  });
}

/**
 * A double click on a control is one click, whatever lies under the pointer by the second.
 * A cell takes every click, as in Set up the second one turns X into O.
 */
function ignoreSecondClicks() {
  let beganOnAControl = false;
  const stopASecondClick = (event) => {
    if (event.detail <= 1) {
      beganOnAControl = event.target.closest("button:not(.cell), label") !== null;
    } else if (beganOnAControl) {
      event.stopPropagation();
      event.preventDefault();
    }
  };
  document.addEventListener("mousedown", stopASecondClick, { capture: true }); // it moves the focus
  document.addEventListener("click", stopASecondClick, { capture: true });
}

/** A button that is really disabled would drop the focus. */
function enable(id, isEnabled) {
  byId(id).setAttribute("aria-disabled", !isEnabled);
}

function isShortcut(event) {
  return event.ctrlKey || event.metaKey || event.altKey;
}
