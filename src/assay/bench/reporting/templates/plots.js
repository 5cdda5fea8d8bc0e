const formatPercent = (rate) =>
  rate > 0 && rate < 0.005 ? "<1%" : rate < 1 && rate >= 0.995 ? ">99%" : `${Math.round(rate * 100)}%`;
const formatCompact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 }).format;
const createLinearScale = (low, high, from, to) => (value) => from + ((value - low) / (high - low || 1)) * (to - from);

function createLogScale(low, high, from, to) {
  const scale = createLinearScale(Math.log(low), Math.log(high), from, to);
  return (value) => scale(Math.log(value));
}

// Returns at most `maxCount` round values between `low` and `high`, which must be positive.
function computeTickValues(low, high, maxCount) {
  let values = [];
  for (const steps of [[1, 2, 5], [1, 3], [1]]) {
    values = [];
    for (let power = Math.floor(Math.log10(low)); power <= Math.log10(high); power += 1) {
      values.push(...steps.map((step) => Number(`${step}e${power}`)).filter((value) => value >= low && value <= high));
    }
    if (values.length <= maxCount) break;
  }
  return values.filter((_, index) => index % Math.ceil(values.length / maxCount) === 0);
}

// Each tick is a [position, text] pair.
function renderPlotFrame(label, { width, height, left, right, top, bottom }, xTicks, yTicks, caption) {
  return svg(
    "svg",
    { class: "plot", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label },
    yTicks.map(([y, text]) => [
      svg("line", { class: "grid", x1: left, x2: right, y1: y, y2: y }),
      svg("text", { x: left - 8, y: y + 4, "text-anchor": "end" }, text),
    ]),
    xTicks.map(([x, text]) => [
      svg("line", { class: "grid", x1: x, x2: x, y1: top, y2: bottom }),
      svg("text", { x, y: bottom + 18, "text-anchor": "middle" }, text),
    ]),
    svg("text", { x: (left + right) / 2, y: height - 6, "text-anchor": "middle" }, caption),
  );
}

function renderGrowthPlot({ sizes, costs, p_opt }, unit) {
  const box = { width: 420, height: 250, left: 52, right: 400, top: 12, bottom: 204 };
  const measured = costs.map((cost) => Math.max(cost, 1));
  const ideal = sizes.map((size) => measured[0] * (size / sizes[0]) ** p_opt);
  const [low, high] = [Math.min(...measured, ...ideal) / 1.6, Math.max(...measured, ...ideal) * 1.6];
  const x = createLogScale(sizes[0], sizes.at(-1), box.left + 16, box.right - 16);
  const y = createLogScale(low, high, box.bottom, box.top);
  const formatPoints = (values) => values.map((value, index) => `${x(sizes[index])},${y(value)}`).join(" ");
  const descriptions = sizes.map((size, index) => `${costs[index].toLocaleString("en")} ${unit} at size ${size}`);
  const xTicks = sizes.map((size) => [x(size), formatCompact(size)]);
  const yTicks = computeTickValues(low, high, 6).map((value) => [y(value), formatCompact(value)]);
  return populateElement(
    renderPlotFrame(descriptions.join("; "), box, xTicks, yTicks, `${unit} by input size, both on a log scale`),
    {},
    [
      svg("polyline", { class: "trend", points: formatPoints(measured) }),
      svg("polyline", { class: "ideal", points: formatPoints(ideal) }),
      measured.map((cost, index) =>
        svg(
          "circle",
          { class: "best", cx: x(sizes[index]), cy: y(cost), r: 4.5 },
          svg("title", {}, descriptions[index]),
        ),
      ),
    ],
  );
}

const MAX_LABELS = 40;

// Puts each label at the first unoccupied offset from its point. If there is none, only the tooltip names the model.
function placeLabels(points, line, box) {
  const context = html("canvas").getContext("2d");
  context.font = `12px ${getComputedStyle(document.body).fontFamily}`;
  const occupiedBoxes = points.map(({ x, y }) => [x - 5, y - 5, x + 5, y + 5]);
  line.slice(1).forEach((to, index) => {
    const from = line[index];
    const length = Math.hypot(to.x - from.x, to.y - from.y);
    for (let distance = 0; distance < length; distance += 6) {
      const [x, y] = ["x", "y"].map((axis) => from[axis] + ((to[axis] - from[axis]) * distance) / length);
      occupiedBoxes.push([x, y, x + 1, y + 1]);
    }
  });
  const isUnoccupied = ([left, top, right, bottom]) =>
    left >= box.left &&
    right <= box.width &&
    top >= 0 &&
    bottom <= box.bottom &&
    occupiedBoxes.every(([x1, y1, x2, y2]) => right <= x1 || left >= x2 || bottom <= y1 || top >= y2);
  const frontierFirst = [...points].sort((a, b) => b.model.frontier - a.model.frontier);
  return frontierFirst.slice(0, MAX_LABELS).map(({ x, y, model }) => {
    const labelWidth = context.measureText(model.name).width;
    const offsets = [
      [9, -7],
      [-9 - labelWidth, -7],
      [-labelWidth / 2, -21],
      [-labelWidth / 2, 7],
      [5, -20],
      [-5 - labelWidth, -20],
      [5, 6],
      [-5 - labelWidth, 6],
      [-labelWidth / 2, -28],
    ];
    const labelBox = offsets.map(([dx, dy]) => [x + dx, y + dy, x + dx + labelWidth, y + dy + 14]).find(isUnoccupied);
    if (!labelBox) return null;
    occupiedBoxes.push(labelBox);
    return svg(
      "text",
      { class: model.frontier ? "name best" : "name", x: labelBox[0], y: labelBox[1] + 11 },
      model.name,
    );
  });
}

function renderCostPlot(models, width) {
  const box = { width, height: 430, left: 46, right: width - 8, top: 26, bottom: 384 };
  const positiveCosts = models.map((model) => model.cost).filter((cost) => cost > 0);
  const [low, high] = positiveCosts.length
    ? [Math.min(...positiveCosts) / 1.5, Math.max(...positiveCosts) * 1.5]
    : [0.001, 0.1];
  // A log scale cannot show zero, so models with no cost get a separate column on the left.
  const zeroCostX = positiveCosts.length < models.length ? box.left + 20 : null;
  const scale = createLogScale(low, high, zeroCostX ? zeroCostX + 36 : box.left, box.right);
  const y = createLinearScale(0, 1, box.bottom, box.top);
  const points = models.map((model) => ({
    model,
    x: model.cost > 0 ? scale(model.cost) : zeroCostX,
    y: y(model.solved),
  }));
  const formatDollars = (value) => `$${value.toLocaleString("en", { maximumSignificantDigits: 1 })}`;
  const xTicks = computeTickValues(low, high, Math.floor(width / 80)).map((value) => [
    scale(value),
    formatDollars(value),
  ]);
  const yTicks = [0, 0.25, 0.5, 0.75, 1].map((rate) => [y(rate), formatPercent(rate)]);
  const frontier = points.filter((point) => point.model.frontier).sort((a, b) => a.x - b.x);
  const describeModel = ({ name, solved, price }) => `${name}: ${formatPercent(solved)} solved at ${price} an answer`;
  const label = `Best for their price: ${frontier.map((point) => describeModel(point.model)).join("; ")}`;
  const caption = "mean cost of an answer, on a log scale";
  return populateElement(
    renderPlotFrame(label, box, zeroCostX ? [[zeroCostX, "$0"], ...xTicks] : xTicks, yTicks, caption),
    {},
    [
      svg("polyline", { class: "trend", points: frontier.map((point) => `${point.x},${point.y}`).join(" ") }),
      points.map(({ x, y, model }) =>
        svg("circle", { class: model.frontier && "best", cx: x, cy: y, r: 5 }, svg("title", {}, describeModel(model))),
      ),
      placeLabels(points, frontier, box),
    ],
  );
}
