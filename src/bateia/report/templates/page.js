"use strict";

// Paper cannot be unfolded.
addEventListener("beforeprint", () => {
  const closed = document.querySelectorAll("details:not([open])");
  const unfold = (open) => closed.forEach((details) => (details.open = open));
  unfold(true);
  addEventListener("afterprint", () => unfold(false), { once: true });
});

const locale = document.documentElement.lang;

function fill(words, values) {
  return words.replace(/\{(\w+)\}/g, (_, name) => values[name].toLocaleString(locale));
}

// For matching, without regard to case or accents.
function folded(text) {
  return text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().trim();
}
