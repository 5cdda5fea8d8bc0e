// The URL hash holds the whole state of the page, so every view has its own link and history entry.
const VIEW_KEYS = ["task", "model", "run", "versus"];
const FILTER_KEYS = ["tag", "difficulty", "models"];

const readState = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

function formatHash(changes, clearedKeys) {
  const kept = Object.entries(readState()).filter(([key]) => !clearedKeys.includes(key));
  const entries = Object.entries({ board: 0, ...Object.fromEntries(kept), ...changes });
  return `#${new URLSearchParams(entries.filter(([, value]) => value !== "" && value !== undefined))}`;
}

// Returns the link to `view` on the current board, with the current filters.
const formatViewHash = (view) => formatHash(view, VIEW_KEYS);
const openView = (view) => (location.hash = formatViewHash(view));

// The link is updated on use, since the filters may have changed after it was rendered.
const renderViewLink = (view, attributes, ...children) =>
  html(
    "a",
    {
      ...attributes,
      href: formatViewHash(view),
      onclick: (event) => (event.currentTarget.href = formatViewHash(view)),
    },
    ...children,
  );
