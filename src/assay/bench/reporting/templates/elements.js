// Strings are appended as text nodes, never as markup, so model output cannot inject HTML.
function populateElement(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  for (const child of children.flat(3)) if (child || child === 0) node.append(child);
  return node;
}

const html = (tag, attributes = {}, ...children) => populateElement(document.createElement(tag), attributes, children);

const svg = (tag, attributes = {}, ...children) =>
  populateElement(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// A group of buttons of which exactly one is pressed.
function createToggleGroup(label, names, selectedIndex, onSelect) {
  const buttons = names.map((name, index) =>
    html(
      "button",
      { type: "button", "aria-pressed": String(index === selectedIndex), onclick: () => selectButton(index) },
      name,
    ),
  );
  function selectButton(index) {
    buttons.forEach((button, buttonIndex) => button.setAttribute("aria-pressed", buttonIndex === index));
    onSelect(index);
  }
  return html("div", { class: "choices", role: "group", "aria-label": label }, buttons);
}
