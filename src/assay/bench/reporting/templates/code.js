// A comment, a string with its continuation lines, a date, a directive, a number or a word.
const TOKEN =
  /(\/\/.*)|("[^"\n]*(?:\n(?:[ \t]*(?:\/\/.*)?\n)*[ \t]*\|[^"\n]*)*"?|'[^'\n]*')|(^[ \t]*[#&].*)|(\d+(?:\.\d+)?)|([\p{L}_][\p{L}\p{N}_]*)/gmu;
const TOKEN_CLASSES = ["comment", "string", "directive", "literal", "keyword"];
const MAX_HIGHLIGHTED_LINES = 3000;

function* tokenizeCode(code, keywords) {
  let end = 0;
  for (const match of code.matchAll(TOKEN)) {
    let kind = TOKEN_CLASSES[match.slice(1).findIndex((group) => group !== undefined)];
    if (kind === "keyword" && (code[match.index - 1] === "." || !keywords.has(match[0].toLowerCase()))) {
      if (code[match.index + match[0].length] !== "(") continue;
      kind = "call";
    }
    yield [code.slice(end, match.index), null];
    yield [match[0], kind];
    end = match.index + match[0].length;
  }
  yield [code.slice(end), null];
}

// Renders numbered, highlighted lines, with each error below the line that it refers to.
function renderCode(code, keywords, errors = []) {
  const texts = code.split("\n");
  const lines = texts.map(() => html("span", { class: "text" }));
  let lineIndex = 0;
  for (const [text, kind] of texts.length > MAX_HIGHLIGHTED_LINES ? [[code, null]] : tokenizeCode(code, keywords)) {
    text.split("\n").forEach((part, index) => {
      if (index) lineIndex += 1;
      if (part) lines[lineIndex].append(kind ? html("span", { class: kind }, part) : part);
    });
  }
  const view = html("div", { class: "code", tabindex: 0, role: "region", "aria-label": "Code", lang: "ru" });
  const hasValidLine = (error) => error.line >= 1 && error.line <= lines.length;
  const renderErrors = (lineErrors) => lineErrors.map((error) => html("div", { class: "error" }, error.message));
  lines.forEach((line, index) => {
    const lineErrors = errors.filter((error) => error.line === index + 1);
    view.append(
      html("div", { class: lineErrors.length ? "line faulty" : "line", "data-line": index + 1 }, line),
      ...renderErrors(lineErrors),
    );
  });
  view.append(...renderErrors(errors.filter((error) => !hasValidLine(error))));
  return view;
}
