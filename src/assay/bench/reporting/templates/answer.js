const data = JSON.parse(document.getElementById("data").textContent);
const keywords = new Set(data.keywords);
const STAGES = Object.keys(data.stages);
const articles = [...document.querySelectorAll(".board")];
const dialog = document.getElementById("answer");

// A record is the array [stage index, S, M, O, P, Q].
const getScore = (record, name) => record[1 + "SMOPQ".indexOf(name)];
const formatBlame = (blame) => (blame === "subject" ? "the model" : `the ${blame}`);

const detailsCache = new Map();
function loadTaskDetails(board, task) {
  const script = articles[board].querySelectorAll(":scope > script")[task];
  if (!detailsCache.has(script)) {
    const bytes = Uint8Array.from(atob(script.textContent), (char) => char.charCodeAt(0));
    detailsCache.set(
      script,
      new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json(),
    );
  }
  return detailsCache.get(script);
}

function renderScoreTiles(names, record, answer) {
  const { measured, applicable } = answer.coverage;
  return html(
    "div",
    { class: "tiles" },
    names.map((name) => {
      const score = getScore(record, name);
      const caption = name === "Q" ? `${measured} of ${applicable} axes` : data.axes[name];
      return html(
        "div",
        { class: score === null && "absent" },
        name,
        html("b", {}, score ?? "n/a"),
        html("small", {}, caption),
      );
    }),
  );
}

function renderTests(answer, cases) {
  const { passed, total, failed } = answer.tests;
  const actual = new Map(answer.actual ?? []);
  // If the log does not number every failure, it is unknown which tests passed.
  const allFailuresNumbered = failed.length === total - passed;
  const items = Array.from({ length: allFailuresNumbered ? total : 0 }, (_, index) => index + 1);
  const renderField = (name, text) => text && [html("dt", {}, name), html("dd", {}, text)];
  return [
    html("h3", {}, `Tests: ${passed} of ${total} passed`),
    (allFailuresNumbered ? items : failed).map((number) => {
      const [testCase, isPassed] = [cases[number - 1] ?? {}, !failed.includes(number)];
      const title = [
        html("b", { class: isPassed ? "pass" : "fail" }, isPassed ? "✓ pass" : "✗ fail"),
        testCase.name ? ` ${number}. ${testCase.name}` : ` Test ${number}`,
      ];
      const fields = [
        renderField("input", testCase.args),
        renderField("expected", testCase.expected),
        renderField(testCase.expected ? "actual" : "log", actual.get(number)),
      ].filter(Boolean);
      return fields.length
        ? html(
            "details",
            { class: "test", open: number === failed[0] },
            html("summary", {}, title),
            html("dl", {}, fields),
          )
        : html("div", { class: "test" }, title);
    }),
  ];
}

function renderGrowthSection(cost, unit) {
  const formatComplexity = (exponent) =>
    exponent === 0 ? "a constant" : exponent === 1 ? "n" : ["n", html("sup", {}, String(exponent))];
  const growth = cost.growth === null ? null : +cost.growth.toFixed(2);
  const title =
    growth === null ? "Cost" : growth === 0 ? "Cost does not grow" : ["Cost grows as ", formatComplexity(growth)];
  return [
    html("h3", {}, title),
    cost.decided_by && html("p", {}, cost.decided_by),
    cost.sizes.length > 1 && renderGrowthPlot(cost, unit),
    html(
      "p",
      { class: "footnote" },
      cost.note ?? ["Dashed: the best that the task allows, ", formatComplexity(cost.p_opt), "."],
    ),
  ];
}

function renderAccesses(accesses) {
  return [
    html("h3", {}, "Data accesses in the tests"),
    accesses.map(([count, kind, target]) =>
      html(
        "details",
        { class: "test" },
        html("summary", {}, `${count} × ${kind}`),
        html("pre", { class: "prose" }, target),
      ),
    ),
  ];
}

// The cause of the outcome in words, above the code, where the first error may be thousands of lines down.
function renderReason(answer) {
  const firstError = answer.errors?.find((error) => error.line);
  const reason = answer.message || answer.errors?.[0]?.message;
  const showError = () => dialog.querySelector(".faulty")?.scrollIntoView({ block: "center" });
  return (
    reason &&
    html(
      "div",
      { class: "panel reason" },
      html("p", { class: "prose" }, reason),
      firstError && html("button", { class: "button", onclick: showError }, "Show the first error"),
    )
  );
}

function renderAnswer(board, details, record, answer) {
  const { code, blame } = answer.outcome;
  const stage = STAGES[record[0]];
  const usageTexts = [
    answer.usage.tokens_total && `${answer.usage.tokens_total.toLocaleString("en")} tokens`,
    answer.usage.cost_total && `$${+answer.usage.cost_total.toPrecision(2)}`,
  ];
  const gaps = Object.entries(answer.gaps ?? {}).map(([axis, gapBlame]) =>
    html(
      "p",
      { class: "footnote" },
      `${axis} is not measured: `,
      answer.reasons && `${answer.reasons[axis]}; `,
      `blame ${formatBlame(gapBlame)}.`,
    ),
  );
  const placeholder = answer.gaps
    ? "The model gave no code."
    : "This page was made from scores alone, without the code.";
  return html(
    "div",
    { class: "answer" },
    html(
      "div",
      {},
      html(
        "p",
        { class: "verdict" },
        html("span", { class: "swatch", "data-stage": stage }),
        html("b", {}, data.stages[stage]),
        code !== stage && html("code", {}, code),
        html(
          "span",
          { class: "muted" },
          [blame && `blame ${formatBlame(blame)}`, ...usageTexts].filter(Boolean).join(" · "),
        ),
      ),
      renderReason(answer),
      details.prompt &&
        html(
          "details",
          { class: "prompt" },
          html("summary", {}, "The task"),
          html("p", { class: "prose", lang: "ru" }, details.prompt),
        ),
      answer.code ? renderCode(answer.code, keywords, answer.errors) : html("p", { class: "panel" }, placeholder),
    ),
    html(
      "div",
      {},
      renderScoreTiles(board.scores, record, answer),
      gaps,
      answer.tests && renderTests(answer, details.cases),
      answer.cost?.sizes && renderGrowthSection(answer.cost, details.unit),
      answer.accesses && renderAccesses(answer.accesses),
    ),
  );
}

function showDialog(title, subtitle, content, buttons = []) {
  const focusedLabel = dialog.contains(document.activeElement) && document.activeElement.ariaLabel;
  const closeButton = html("button", { class: "button", onclick: () => openView({}) }, "Close");
  const heading = html("h2", { id: "answer-title" }, title, html("small", {}, subtitle));
  dialog.replaceChildren();
  populateElement(dialog, {}, [html("header", {}, heading, buttons, closeButton), content]);
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
  (buttons.find((button) => button.ariaLabel === focusedLabel && !button.disabled) ?? closeButton).focus();
}

function showAnswer(board, model, task, details, answerIndex) {
  const [modelIndex, taskIndex] = [board.models.indexOf(model), board.tasks.indexOf(task)];
  const answers = details.answers[modelIndex];
  const createStepButton = (label, text, offset) => {
    let next = modelIndex + offset;
    while (board.models[next]?.cells[taskIndex].length === 0) next += offset;
    const onclick = () => openView({ task: task.id, model: board.models[next].name });
    return html(
      "button",
      { class: "button", "aria-label": label, title: label, disabled: !board.models[next], onclick },
      text,
    );
  };
  const repeats = answers.map((answer) => `Run ${answer.run_index}`);
  const openRepeat = (index) => openView({ task: task.id, model: model.name, run: formatRunKey(answers, index) });
  showDialog(
    renderViewLink({ model: model.name }, {}, model.name),
    renderViewLink({ task: task.id }, {}, formatTaskName(task)),
    [
      answers.length > 1 && createToggleGroup("Repeats", repeats, answerIndex, openRepeat),
      renderAnswer(board, details, model.cells[taskIndex][answerIndex], answers[answerIndex]),
    ],
    [createStepButton("Previous model", "↑", -1), createStepButton("Next model", "↓", 1)],
  );
}

// Merged runs can have several answers with one run index. The later ones get the keys "0.1", "0.2" and so on.
function formatRunKey(answers, index) {
  const { run_index } = answers[index];
  const earlierCount = answers.slice(0, index).filter((answer) => answer.run_index === run_index).length;
  return earlierCount ? `${run_index}.${earlierCount}` : String(run_index);
}
