// The views of one model, of one task, and of two models side by side.

const describeOutcomes = (records) =>
  records.length ? [...new Set(records.map((record) => data.stages[STAGES[record[0]]]))].join(", ") : "No answer";
const computeSolvedRate = (records) => computeMean(records.map(getSolvedValue));
const formatScore = (score) => (score === null ? "n/a" : String(+score.toFixed(1)));
const formatTaskName = (task) => (task.name === task.id ? task.id : `${task.id} · ${task.name}`);

const renderOutcomeLink = (model, task, records) =>
  records.length ? renderViewLink({ task: task.id, model: model.name }, {}, describeOutcomes(records)) : "No answer";

function renderSummaryTable(headings, rows) {
  const renderRow = ([label, ...cells]) =>
    html(
      "tr",
      {},
      html("th", { scope: "row" }, label),
      cells.map((cell) => html("td", {}, cell)),
    );
  const header = headings.map((heading) => html("th", { scope: "col" }, heading));
  return html(
    "div",
    { class: "scroll" },
    html("table", {}, html("thead", {}, html("tr", {}, header)), html("tbody", {}, rows.map(renderRow))),
  );
}

const listScoreCells = (board, records) =>
  board.scores.map((name) => formatScore(computeMean(records.map((record) => getScore(record, name)))));

// Unsolved entries come first, since they are what a reader looks for.
const sortBySolvedRate = (entries) =>
  entries.sort((a, b) => (computeSolvedRate(a.records) ?? 0) - (computeSolvedRate(b.records) ?? 0));

function renderRivalPicker(board, model, rival) {
  const options = board.models
    .filter((other) => other !== model)
    .map((other) => html("option", { value: other.name, selected: other === rival }, other.name));
  const onchange = ({ target }) => openView({ model: model.name, versus: target.value });
  const picker = html("select", { onchange }, html("option", { value: "" }, "No other model"), options);
  return options.length > 0 && html("p", {}, html("label", {}, "Compare with ", picker));
}

function showModel(board, model) {
  const entries = sortBySolvedRate(board.tasks.map((task, index) => ({ task, records: model.cells[index] })));
  const rows = entries.map(({ task, records }) => [
    renderViewLink({ task: task.id }, {}, formatTaskName(task)),
    renderOutcomeLink(model, task, records),
    ...listScoreCells(board, records),
  ]);
  const subtitle = model.ranked && model.solved !== null ? `${formatPercent(model.solved)} solved` : "Not ranked";
  showDialog(model.name, subtitle, [
    renderRivalPicker(board, model),
    renderSummaryTable(["Task", "Outcome", ...board.scores], rows),
  ]);
}

function showTask(board, task, details) {
  const index = board.tasks.indexOf(task);
  const entries = sortBySolvedRate(board.models.map((model) => ({ model, records: model.cells[index] })));
  const rows = entries.map(({ model, records }) => [
    renderViewLink({ model: model.name }, {}, model.name),
    renderOutcomeLink(model, task, records),
    ...listScoreCells(board, records),
  ]);
  const rate = computeMean(entries.map(({ records }) => computeSolvedRate(records)));
  showDialog(formatTaskName(task), rate === null ? "Not measured" : `${formatPercent(rate)} solved`, [
    details.prompt && html("p", { class: "prose", lang: "ru" }, details.prompt),
    renderSummaryTable(["Model", "Outcome", ...board.scores], rows),
  ]);
}

// The exact sign-flip test of `assay bench compare`. A page cannot store its result for every pair of models.
function computeSignFlipPValue(differences) {
  // Scaling by a multiple of the usual repeat counts makes equal sums compare as equal.
  const terms = differences.map((difference) => Math.round(difference * 720720)).filter(Boolean);
  let probabilities = new Map([[0, 1]]);
  for (const term of terms) {
    const next = new Map();
    for (const [sum, probability] of probabilities) {
      for (const total of [sum + term, sum - term]) next.set(total, (next.get(total) ?? 0) + probability / 2);
    }
    probabilities = next;
  }
  const observed = Math.abs(computeSum(terms));
  return computeSum([...probabilities].map(([sum, probability]) => (Math.abs(sum) >= observed ? probability : 0)));
}

function showComparison(board, model, rival) {
  const computeRates = ({ cells }) => cells.map(computeSolvedRate);
  const [rates, rivalRates] = [model, rival].map(computeRates);
  const common = [...board.tasks.keys()].filter((index) => rates[index] !== null && rivalRates[index] !== null);
  const differences = common.map((index) => rates[index] - rivalRates[index]);
  const pValue = computeSignFlipPValue(differences);
  const [winner, loser] = computeSum(differences) > 0 ? [model, rival] : [rival, model];
  const confirmedDifferences = computeRates(loser).flatMap((rate, index) =>
    rate === null ? [] : (computeMean(winner.cells[index].map((record) => getSolvedValue(record) ?? 0)) ?? 0) - rate,
  );
  const holdsDespiteGaps =
    !board.confirmed ||
    (computeSum(confirmedDifferences) > 0 && computeSignFlipPValue(confirmedDifferences) < data.significance);
  const verdict =
    pValue < data.significance && holdsDespiteGaps
      ? `${winner.name} solves more`
      : "The data does not show that either solves more";
  const pText = pValue < 0.001 ? "p < 0.001" : `p = ${pValue.toFixed(3)}`;
  const rows = common
    .filter((index) => rates[index] !== rivalRates[index])
    .map((index) => [
      renderViewLink({ task: board.tasks[index].id }, {}, formatTaskName(board.tasks[index])),
      ...[model, rival].map((side) => [
        renderOutcomeLink(side, board.tasks[index], side.cells[index]),
        side.cells[index].length > 1 && ` (${formatPercent(computeSolvedRate(side.cells[index]))})`,
      ]),
    ]);
  showDialog(`${model.name} and ${rival.name}`, "A paired test of the solved rate", [
    renderRivalPicker(board, model, rival),
    html("p", { class: "panel" }, html("b", {}, verdict), ` (${pText}; tasks measured for both: ${common.length}).`),
    html("h3", {}, `Tasks on which they differ: ${rows.length}`),
    rows.length > 0 && renderSummaryTable(["Task", model.name, rival.name], rows),
  ]);
}
