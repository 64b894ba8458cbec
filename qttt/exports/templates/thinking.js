// A search runs in a worker, so that the page never freezes.
let worker = null;
let waiting = null; // what to do with the values that the worker is looking for

// The worker runs the page's own scripts, so the file holds the table only once.
let workerAddress = null;

function startWorker() {
  const source = [
    `const data = ${byId("data").textContent};`,
    ...["arrays.js", "patterns.js", "puct.js"].map((name) => byId(name).textContent),
    "onmessage = (message) => postMessage(searchedValues(...message.data));",
  ];
  workerAddress ??= URL.createObjectURL(new Blob(source, { type: "text/javascript" }));
  worker = new Worker(workerAddress);
  worker.onmessage = (message) => answer(message.data);
  worker.onerror = (event) => {
    event.preventDefault();
    data.seconds = 0;
    byId("search").textContent = "This browser cannot run its search, so it makes none.";
    answer(null);
  };
}

function answer(values) {
  const then = waiting;
  waiting = null;
  then?.(values);
}

/** Drop a search whose position has left the board. */
function stopThinking() {
  if (!waiting) return;
  worker.onmessage = null; // its answer may be on the way already
  worker.onerror = null;
  worker.terminate();
  worker = null;
  waiting = null;
}

/** Give `then` each cell's value, at once or after a search. No search may be under way. */
function withValues(state, side, level, then) {
  const isFree = state !== EMPTY_BOARD && !urgentCells(state, side);
  if (!data.seconds || level in data.easier || !isFree) return then(valuesOf(state, side));
  if (!worker) startWorker();
  waiting = (values) => then(values ?? valuesOf(state, side));
  worker.postMessage([state, side, data.seconds]);
}
