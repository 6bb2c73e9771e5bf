// What the table and the box share: buttons, and a memory that lasts when the reader goes Back.

function element(tag, text = "") {
  return Object.assign(document.createElement(tag), { textContent: text });
}

function button(text, onclick) {
  return Object.assign(element("button", text), { type: "button", onclick });
}

function remember(part, state) {
  try {
    history.replaceState({ ...history.state, [part]: state }, "");
  } catch {
    // Some viewers keep no history, and Safari limits how often it may be written.
  }
}

// A page that is reloaded may have been written anew, so it starts afresh.
function recalled(part) {
  const [visit] = performance.getEntriesByType("navigation");
  return visit?.type === "back_forward" ? history.state?.[part] : undefined;
}
