function makeSortable(table) {
  const headings = [...table.tHead.rows[0].cells];
  const rankedRows = [...table.tBodies[0].rows];
  headings[0].setAttribute("aria-sort", "ascending");
  for (const heading of headings) {
    heading.querySelector("button").addEventListener("click", () => {
      const reversedOrder = { ascending: "descending", descending: "ascending" }[heading.getAttribute("aria-sort")];
      const order = reversedOrder ?? heading.dataset.order;
      const sign = order === "ascending" ? 1 : -1;
      const compareRows = (firstRow, secondRow) => {
        const [a, b] = [firstRow, secondRow].map((row) => row.cells[heading.cellIndex]);
        if (!a.dataset.value) return sign * a.textContent.localeCompare(b.textContent, "en", { numeric: true });
        // Unmeasured values sort last in both directions.
        const [x, y] = [Number(a.dataset.value), Number(b.dataset.value)];
        return isNaN(x) - isNaN(y) || sign * (x - y) || 0;
      };
      headings.forEach((other) => other.removeAttribute("aria-sort"));
      heading.setAttribute("aria-sort", order);
      table.tBodies[0].append(...[...rankedRows].sort(compareRows));
    });
  }
  table.parentNode.after(createShowAllButton(rankedRows.length, () => table.classList.remove("capped")));
}

const tabs = [...document.querySelectorAll("#tabs button")];
// For each board that has been shown, the functions that apply new filters to it.
const filterListeners = new Map();

function renderBoard(index) {
  const [article, board, listeners] = [articles[index], data.boards[index], []];
  const leaderboard = article.querySelector(".leaderboard");
  const rows = [...leaderboard.tBodies[0].rows];
  rows.forEach((row, rowIndex) => {
    const { name } = board.models[rowIndex];
    row.querySelector(".name").replaceChildren(renderViewLink({ model: name }, {}, name));
  });
  makeSortable(leaderboard);
  const filterRows = (state) => {
    rows.forEach((row, rowIndex) => (row.hidden = !matchesModelFilter(board.models[rowIndex], state)));
    if (state.models) leaderboard.classList.remove("capped");
  };
  listeners.push(filterRows);
  filterRows(readState());
  for (const section of article.querySelectorAll("[data-view]")) {
    section.hidden = !VIEW_RENDERERS[section.dataset.view](section, board, listeners);
  }
  filterListeners.set(index, listeners);
}

let appliedFilters;

function showBoard(index, state) {
  articles.forEach((article, otherIndex) => (article.hidden = otherIndex !== index));
  tabs.forEach((tab, otherIndex) => tab.setAttribute("aria-pressed", otherIndex === index));
  const filters = JSON.stringify([index, ...FILTER_KEYS.map((key) => state[key])]);
  if (!filterListeners.has(index)) renderBoard(index);
  else if (filters !== appliedFilters) filterListeners.get(index).forEach((listener) => listener(state));
  appliedFilters = filters;
}

async function applyUrlHash() {
  const [hash, state] = [location.hash, readState()];
  const boardIndex = data.boards[Number(state.board)] ? Number(state.board) : 0;
  const board = data.boards[boardIndex];
  showBoard(boardIndex, state);
  if (!VIEW_KEYS.some((key) => key in state)) return dialog.close();
  const [model, rival] = [state.model, state.versus].map((name) => board.models.find((other) => other.name === name));
  const task = board.tasks.find(({ id }) => id === state.task);
  const details = task && (await loadTaskDetails(boardIndex, board.tasks.indexOf(task)));
  if (location.hash !== hash) return;
  const answers = (model && details?.answers[board.models.indexOf(model)]) ?? [];
  const answerIndex = answers.findIndex((_, index) => !state.run || formatRunKey(answers, index) === state.run);
  if (answerIndex >= 0) showAnswer(board, model, task, details, answerIndex);
  else if (task && !state.model) showTask(board, task, details);
  else if (model && rival) showComparison(board, model, rival);
  else if (model && !state.task && !state.versus) showModel(board, model);
  else {
    const target = VIEW_KEYS.filter((key) => key in state).map((key) => `${key} "${state[key]}"`);
    showDialog("Not found", "", html("p", {}, `This report has nothing for ${target.join(", ")}.`));
  }
}

tabs.forEach((tab, index) =>
  tab.addEventListener("click", () => (location.hash = formatHash({ board: index }, [...VIEW_KEYS, ...FILTER_KEYS]))),
);
dialog.addEventListener("cancel", (event) => {
  event.preventDefault();
  openView({});
});
dialog.addEventListener("mousedown", ({ target, clientX: x, clientY: y }) => {
  const { left, right, top, bottom } = dialog.getBoundingClientRect();
  if (target === dialog && (x < left || x > right || y < top || y > bottom)) openView({});
});
document.getElementById("tabs").hidden = false;
// A run that was interrupted before its first answer has no boards.
if (data.boards.length) {
  addEventListener("hashchange", applyUrlHash);
  applyUrlHash();
}
