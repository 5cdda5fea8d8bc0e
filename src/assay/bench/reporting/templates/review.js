const review = JSON.parse(document.getElementById("data").textContent);
const keywords = new Set(review.keywords);
const getElement = (id) => document.getElementById(id);
const NOT_JUDGED = "n/a";
const RETRY_DELAY_MS = 2000;

const getMark = (item) => (review.marks[item.id] ??= { scores: {}, comment: "" });
const getAxes = (item) => review.tasks[item.task_id].axes;
const getUnscoredAxes = (item) => getAxes(item).filter((axis) => getMark(item).scores[axis] === undefined);
const getSteps = (axis) =>
  Object.keys(review.protocol.axes[axis].steps)
    .map(Number)
    .sort((a, b) => a - b);

let currentIndex = 0;
let activeAxis;
// True right after the key "1" has scored 10, so that the "0" of a typed "10" does not score the next axis.
let expectsZero = false;
// The index, axis and previous score of each change, oldest first.
const undoStack = [];

// Edits are sent one at a time, in order, and stay queued until the server confirms them. The queue is also kept
// in local storage, so it survives closing the page while the server is down.
const STORAGE_KEY = `assay-review${location.search}`;
const pendingEdits = [];

function storePendingEdits() {
  try {
    if (pendingEdits.length) localStorage.setItem(STORAGE_KEY, JSON.stringify(pendingEdits));
    else localStorage.removeItem(STORAGE_KEY);
  } catch {
    // Storage is disabled or full. The queue in memory still works.
  }
}

function loadPendingEdits() {
  try {
    return JSON.parse(localStorage.getItem(STORAGE_KEY)) ?? [];
  } catch {
    return [];
  }
}

function showStatus(text, failed = false) {
  getElement("status").textContent = text;
  getElement("status").classList.toggle("fail", failed);
}

async function flushEdits() {
  while (pendingEdits.length) {
    try {
      const response = await fetch(`/${location.search}`, { method: "POST", body: JSON.stringify(pendingEdits[0]) });
      if (!response.ok) throw new RangeError(await response.text());
      pendingEdits.shift();
      storePendingEdits();
    } catch (error) {
      const cause = error instanceof RangeError ? error.message : "Start `assay bench review` again to save them.";
      showStatus(`Not saved: ${pendingEdits.length} of your latest changes. ${cause}`, true);
      await new Promise((resolve) => setTimeout(resolve, RETRY_DELAY_MS));
    }
  }
  showStatus("✓ Saved");
  showProgress();
}

// Applies `edit` to the page's copy of the review, and sends it to the server.
function applyEdit(edit) {
  const mark = getMark({ id: edit.item });
  mark.comment = edit.comment ?? mark.comment;
  for (const [axis, score] of Object.entries(edit.scores ?? {})) {
    if (score === null) delete mark.scores[axis];
    else mark.scores[axis] = score;
  }
  const lastQueued = pendingEdits.length > 1 && pendingEdits.at(-1);
  if (lastQueued && lastQueued.item === edit.item && "comment" in lastQueued && "comment" in edit) pendingEdits.pop();
  pendingEdits.push(edit);
  storePendingEdits();
  if (pendingEdits.length === 1) {
    showStatus("Saving…");
    flushEdits();
  }
}

function showProgress() {
  const completedCount = review.items.filter((item) => !getUnscoredAxes(item).length).length;
  const total = review.items.length;
  getElement("progress").textContent = `${completedCount} of ${total} scored`;
  getElement("finished").hidden = completedCount < total || pendingEdits.length > 0;
  getElement("undo").disabled = !undoStack.length;
  review.items.forEach((item, index) => {
    const unscoredCount = getUnscoredAxes(item).length;
    const state = !unscoredCount ? "done" : unscoredCount < getAxes(item).length ? "begun" : "new";
    const attributes = {
      "data-state": state,
      "aria-label": `Answer ${index + 1}, ${state}`,
      "aria-current": String(index === currentIndex),
    };
    populateElement(
      getElement("items").children[index],
      { ...attributes, tabindex: index === currentIndex ? 0 : -1 },
      [],
    );
  });
}

function showScoreDescription(axis, score = getMark(review.items[currentIndex]).scores[axis]) {
  const description = score === NOT_JUDGED ? "There is nothing to judge." : review.protocol.axes[axis].steps[score];
  getElement(`axis-${axis}`).querySelector(".meaning").textContent = description ?? "";
}

function activateAxis(axis) {
  activeAxis = axis;
  for (const group of getElement("axes").children) group.classList.toggle("active", group.id === `axis-${axis}`);
}

// A `score` of null removes the axis's score.
function saveScore(axis, score) {
  applyEdit({ item: review.items[currentIndex].id, scores: { [axis]: score } });
  for (const button of getElement(`axis-${axis}`).elements) {
    button.setAttribute("aria-pressed", button.value === String(score));
  }
  showScoreDescription(axis);
  showProgress();
}

function changeScore(axis, score) {
  const previousScore = getMark(review.items[currentIndex]).scores[axis] ?? null;
  if (score === previousScore) return;
  undoStack.push([currentIndex, axis, previousScore]);
  saveScore(axis, score);
}

// Only an unscored axis becomes active by itself, so an extra key press overwrites nothing.
function scoreAndAdvance(axis, score) {
  changeScore(axis, score);
  const item = review.items[currentIndex];
  const axes = getAxes(item);
  activateAxis(getUnscoredAxes(item).find((other) => axes.indexOf(other) > axes.indexOf(axis)));
}

function undoLastScore() {
  if (!undoStack.length) return;
  const [index, axis, previousScore] = undoStack.pop();
  showItem(index);
  saveScore(axis, previousScore);
  activateAxis(axis);
}

// The second click of a double-click is ignored: the first may have put another control under the pointer.
const ignoreRepeatedClicks = (onClick) => (event) => event.detail > 1 || onClick(event);

// Scores are buttons and not radio inputs, because an arrow key changes a focused radio group.
function renderAxisField(axis, currentScore) {
  const renderOption = (score) =>
    html(
      "button",
      {
        type: "button",
        value: score,
        "aria-pressed": String(score === currentScore),
        onmouseenter: () => showScoreDescription(axis, score),
        onmouseleave: () => showScoreDescription(axis),
        onmousedown: (event) => event.preventDefault(),
        onclick: ignoreRepeatedClicks((event) => {
          if (event.detail) focusHeading();
          scoreAndAdvance(axis, score);
        }),
      },
      String(score),
    );
  return html(
    "fieldset",
    { id: `axis-${axis}`, onfocusin: () => activateAxis(axis) },
    html("legend", {}, html("b", {}, `${axis} · ${review.names[axis]}`), " ", review.protocol.axes[axis].question),
    html("div", { class: "scale" }, [...getSteps(axis), NOT_JUDGED].map(renderOption)),
    html("p", { class: "meaning" }),
  );
}

const focusHeading = () => getElement("answer").querySelector("h2").focus({ preventScroll: true });

function showItem(index) {
  const item = review.items[(currentIndex = index)];
  const task = review.tasks[item.task_id];
  const caption = `Answer ${index + 1} of ${review.items.length} · category ${task.category} · ${item.task_id}`;
  const heading = html("h2", { tabindex: -1 }, html("small", {}, caption), task.name);
  getElement("answer").replaceChildren(
    heading,
    html("p", { class: "prose", lang: "ru" }, task.prompt.trim()),
    task.configuration
      ? html("details", {}, html("summary", {}, "The configuration"), html("pre", {}, task.configuration))
      : "",
    item.code ? renderCode(item.code, keywords) : html("p", { class: "panel" }, "The answer is empty."),
  );
  getElement("axes").replaceChildren(...task.axes.map((axis) => renderAxisField(axis, getMark(item).scores[axis])));
  task.axes.forEach((axis) => showScoreDescription(axis));
  getElement("comment").value = getMark(item).comment;
  getElement("previous").disabled = index === 0;
  getElement("next").disabled = index === review.items.length - 1;
  activateAxis(getUnscoredAxes(item)[0]);
  showProgress();
  focusHeading();
  scrollTo(0, 0);
}

function handleKeyDown(event) {
  const completesTen = expectsZero && event.key === "0";
  expectsZero = false;
  if (event.target === getElement("comment") || event.altKey || event.repeat || completesTen) return;
  // `code` names the physical key, so the shortcut also works in a Russian keyboard layout.
  if (event.ctrlKey || event.metaKey) return event.code === "KeyZ" && !event.shiftKey && undoLastScore();
  if (event.key === "Enter" && !event.target.matches("button, summary")) {
    event.preventDefault();
    getElement(event.shiftKey ? "previous" : "next").click();
  } else if (activeAxis && (event.key === "Delete" || event.key === "Backspace")) {
    changeScore(activeAxis, null);
  } else if (activeAxis) {
    const score = event.key === "-" ? NOT_JUDGED : getSteps(activeAxis).find((step) => String(step)[0] === event.key);
    if (score === undefined) return;
    expectsZero = score === 10;
    scoreAndAdvance(activeAxis, score);
  }
}

getElement("items").append(
  ...review.items.map((_, index) => html("button", { type: "button", onclick: () => showItem(index) }, index + 1)),
);
getElement("previous").onclick = ignoreRepeatedClicks(() => showItem(currentIndex - 1));
getElement("next").onclick = ignoreRepeatedClicks(() => showItem(currentIndex + 1));
getElement("undo").onclick = ignoreRepeatedClicks(undoLastScore);
getElement("form").addEventListener("submit", (event) => event.preventDefault());
getElement("comment").addEventListener("input", ({ target }) =>
  applyEdit({ item: review.items[currentIndex].id, comment: target.value.toWellFormed() }),
);
addEventListener("pointerdown", () => (expectsZero = false));
addEventListener("keydown", handleKeyDown);
addEventListener("beforeunload", (event) => pendingEdits.length && event.preventDefault());
loadPendingEdits().forEach(applyEdit);
showItem(
  Math.max(
    review.items.findIndex((item) => getUnscoredAxes(item).length),
    0,
  ),
);
