const INITIAL_ROW_COUNT = 40;

const computeSum = (values) => values.reduce((sum, value) => sum + value, 0);

function computeMean(values) {
  const measured = values.filter((value) => value !== null);
  return measured.length ? computeSum(measured) / measured.length : null;
}

const getSolvedValue = (record) =>
  STAGES[record[0]] === "not_measured" ? null : Number(STAGES[record[0]] === "solved");

// Returns the attributes of a cell whose colour represents `rate`, from 0 to 1.
const getHeatAttributes = (rate) =>
  rate === null
    ? { class: "heat unmeasured" }
    : { class: rate > 0.6 ? "heat strong" : "heat", style: `--share:${rate.toFixed(3)}` };

function createShowAllButton(count, onclick) {
  const showAll = (event) => {
    event.target.remove();
    onclick();
  };
  return count > INITIAL_ROW_COUNT
    ? html("button", { class: "button more", onclick: showAll }, `Show all ${count} models`)
    : "";
}

// Renders the first rows of `getModels()`, with a button that shows the rest. Returns a function that redraws them.
function renderExpandable(container, getModels, renderTable) {
  const viewport = html("div", { class: "scroll" });
  const footer = html("div");
  let rowCount = INITIAL_ROW_COUNT;
  function redraw() {
    const models = getModels();
    const showAll = () => redraw((rowCount = Infinity));
    viewport.replaceChildren(renderTable(models.slice(0, rowCount)));
    footer.replaceChildren(models.length > rowCount ? createShowAllButton(models.length, showAll) : "");
  }
  container.append(viewport, footer);
  redraw();
  return redraw;
}

const renderModelHeading = ({ name }) =>
  html("th", { scope: "row", class: "model", title: name }, renderViewLink({ model: name }, { tabindex: -1 }, name));

const matchesModelFilter = (model, { models = "" }) =>
  models
    .split(",")
    .some((part) => (part.trim() || !models.trim()) && model.name.toLowerCase().includes(part.trim().toLowerCase()));

// Returns the indexes of the tasks that are in the slices which `state` selects.
function filterTaskIndexes(board, state) {
  const isInSlice = (facet, index) =>
    !state[facet] || board.slices[facet].some(([label, tasks]) => label === state[facet] && tasks.includes(index));
  return [...board.tasks.keys()].filter((index) => isInSlice("tag", index) && isInSlice("difficulty", index));
}

function renderFilters(board, listeners) {
  const onchange = ({ target }) => (location.hash = formatHash({ [target.name]: target.value }, VIEW_KEYS));
  const renderSelect = (name, label) =>
    board.slices[name].length > 1 &&
    html(
      "label",
      {},
      label,
      html(
        "select",
        { name },
        html("option", { value: "" }, "All"),
        board.slices[name].map(([value]) => html("option", { value }, value)),
      ),
    );
  const form = html(
    "form",
    { class: "filters", onchange, onsubmit: (event) => event.preventDefault() },
    renderSelect("tag", "Tag"),
    renderSelect("difficulty", "Difficulty"),
    html("label", {}, "Models", html("input", { type: "search", name: "models", placeholder: "name, name" })),
  );
  const showFilters = (state) => [...form.elements].forEach((field) => (field.value = state[field.name] ?? ""));
  listeners.push(showFilters);
  showFilters(readState());
  return form;
}

function moveGridFocus(event) {
  const cell = event.target.closest("td");
  const [down, right] =
    { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key] ?? [];
  if (!cell || down === undefined) return;
  event.preventDefault();
  const rows = cell.closest("tbody").rows;
  let [row, column, next] = [cell.parentNode.sectionRowIndex, cell.cellIndex];
  do next = rows[(row += down)]?.cells[(column += right)];
  while (next && !next.querySelector("button"));
  next?.querySelector("button").focus();
}

function renderHeatMap(section, board, listeners) {
  // A mean of partial scores hides failures, so the default shows only what is solved.
  let measure = board.scores.includes("M") ? "Solved" : "Q";
  const computeCellValue = (records) =>
    computeMean(records.map((record) => (measure === "Solved" ? getSolvedValue(record) : getScore(record, measure))));
  const getCellAttributes = (cellValue) =>
    getHeatAttributes(cellValue === null || measure === "Solved" ? cellValue : cellValue / data.top);
  const formatValue = (cellValue) =>
    cellValue !== null && measure === "Solved" ? formatPercent(cellValue) : formatScore(cellValue);
  const formatCell = (cellValue) => (measure === "Solved" && { 0: "✗", 1: "✓" }[cellValue]) || formatValue(cellValue);
  const renderCell = (model, records, index) => {
    if (!records.length) return html("td", { class: "heat" });
    const cellValue = computeCellValue(records);
    const outcome = records.length > 1 ? `${records.length} runs` : data.stages[STAGES[records[0][0]]];
    const label = `${model.name}, ${board.tasks[index].id}: ${measure} ${formatValue(cellValue)}. ${outcome}`;
    return html(
      "td",
      getCellAttributes(cellValue),
      html("button", { tabindex: -1, title: label, "aria-label": label }, formatCell(cellValue)),
    );
  };
  const filterModels = () => board.models.filter((model) => matchesModelFilter(model, readState()));
  section.append(renderFilters(board, listeners));
  const redraw = renderExpandable(section, filterModels, (models) => {
    const [taskIndexes, allModels] = [filterTaskIndexes(board, readState()), filterModels()];
    const tasks = taskIndexes.map((index) => board.tasks[index]);
    if (!models.length || !tasks.length) return html("p", { class: "panel" }, "No answer matches these filters.");
    const means = taskIndexes.map((index) =>
      computeMean(allModels.map((model) => computeCellValue(model.cells[index]))),
    );
    const computeRowMean = (model) => computeMean(taskIndexes.map((index) => computeCellValue(model.cells[index])));
    const table = html(
      "table",
      {
        class: tasks.length > 20 ? "map dense" : "map",
        style: `--tasks:${tasks.length}`,
        onkeydown: moveGridFocus,
      },
      html(
        "thead",
        {},
        html(
          "tr",
          {},
          html("td", { class: "model" }),
          tasks.map(({ id, name }) =>
            html(
              "th",
              { scope: "col", title: name },
              html("span", {}, renderViewLink({ task: id }, { tabindex: -1 }, id)),
            ),
          ),
          html("th", { scope: "col" }, html("span", {}, "Mean")),
        ),
      ),
      html(
        "tbody",
        {},
        models.map((model) =>
          html(
            "tr",
            {},
            renderModelHeading(model),
            taskIndexes.map((index) => renderCell(model, model.cells[index], index)),
            html("td", { class: "muted" }, formatValue(computeRowMean(model))),
          ),
        ),
      ),
      html(
        "tfoot",
        {},
        html(
          "tr",
          {},
          html("th", { scope: "row", class: "model" }, "Mean"),
          means.map((cellValue) => html("td", {}, formatValue(cellValue))),
        ),
      ),
    );
    // Roving tabindex: the grid is a single tab stop, and the arrow keys move within it.
    let tabStop = table.querySelector("button");
    if (tabStop) tabStop.tabIndex = 0;
    table.addEventListener("focusin", ({ target }) => {
      if (!target.matches("button")) return;
      tabStop.tabIndex = -1;
      (tabStop = target).tabIndex = 0;
    });
    table.addEventListener("click", ({ target }) => {
      const clickedCell = target.closest("button")?.parentNode;
      if (!clickedCell) return;
      openView({
        task: tasks[clickedCell.cellIndex - 1].id,
        model: models[clickedCell.parentNode.sectionRowIndex].name,
      });
    });
    return table;
  });
  listeners.push(redraw);
  const measures = ["Solved", ...board.scores];
  const selectMeasure = (index) => redraw((measure = measures[index]));
  section
    .querySelector(".titled")
    .append(createToggleGroup("Colour by", measures, measures.indexOf(measure), selectMeasure));
  return true;
}

function renderFunnel(section, board) {
  const renderBar = (model) => {
    const records = model.cells.flat();
    const parts = STAGES.map((stage, index) => [stage, records.filter((record) => record[0] === index).length]);
    const nonEmptyStages = parts.filter(([, count]) => count);
    const describeStage = ([stage, count]) => `${data.stages[stage]}: ${count}`;
    return html(
      "div",
      { class: "stack", role: "img", "aria-label": nonEmptyStages.map(describeStage).join(", ") },
      nonEmptyStages.map(([stage, count]) =>
        html(
          "span",
          { "data-stage": stage, style: `flex:${count}`, title: describeStage([stage, count]) },
          count / records.length > 0.05 && count,
        ),
      ),
    );
  };
  const container = html("div");
  section.querySelector(".columns").append(container);
  renderExpandable(
    container,
    () => board.models,
    (models) =>
      html(
        "table",
        { class: "stacks" },
        html(
          "tbody",
          {},
          models.map((model) => html("tr", {}, renderModelHeading(model), html("td", {}, renderBar(model)))),
        ),
      ),
  );
  return true;
}

function renderCostView(section, board) {
  const models = board.models.filter((model) => model.ranked && model.cost !== null && model.solved !== null);
  const container = section.appendChild(html("div"));
  let renderedWidth = 0;
  new ResizeObserver(
    ([
      {
        contentRect: { width },
      },
    ]) => {
      if (width && width !== renderedWidth)
        requestAnimationFrame(() => container.replaceChildren(renderCostPlot(models, (renderedWidth = width))));
    },
  ).observe(container);
  const omittedCount = board.models.length - models.length;
  if (omittedCount)
    section.append(
      html(
        "p",
        { class: "footnote" },
        `Left out, with no cost or no rank: ${omittedCount} of ${board.models.length} models.`,
      ),
    );
  return models.length > 0;
}

function renderSlices(section, board) {
  const facets = ["difficulty", "tag"].filter((facet) => board.slices[facet].length > 1);
  if (!facets.length) return false;
  let slices = board.slices[facets[0]];
  const renderCell = (model, tasks) => {
    const rate = computeMean(tasks.map((index) => computeMean(model.cells[index].map(getSolvedValue))));
    return html("td", getHeatAttributes(rate), rate === null ? "n/a" : formatPercent(rate));
  };
  const renderTaskCount = (tasks) => html("small", {}, tasks.length === 1 ? "1 task" : `${tasks.length} tasks`);
  const redraw = renderExpandable(
    section,
    () => board.models,
    (models) =>
      html(
        "table",
        { class: "map slices", tabindex: 0 },
        html(
          "thead",
          {},
          html(
            "tr",
            {},
            html("td", { class: "model" }),
            slices.map(([label, tasks]) => html("th", { scope: "col" }, label, renderTaskCount(tasks))),
          ),
        ),
        html(
          "tbody",
          {},
          models.map((model) =>
            html(
              "tr",
              {},
              renderModelHeading(model),
              slices.map(([, tasks]) => renderCell(model, tasks)),
            ),
          ),
        ),
      ),
  );
  const names = facets.map((facet) => facet[0].toUpperCase() + facet.slice(1));
  section
    .querySelector(".titled")
    .append(createToggleGroup("Slice by", names, 0, (index) => redraw((slices = board.slices[facets[index]]))));
  return true;
}

// Each renderer fills its section, and returns false if there is nothing to show.
const VIEW_RENDERERS = { heat: renderHeatMap, funnel: renderFunnel, cost: renderCostView, slices: renderSlices };
