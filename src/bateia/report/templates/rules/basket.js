
function openBox(section) {
  const OFFERS = 5;
  const { names, known, sellers, links, words } = JSON.parse(section.querySelector("script").text);
  const input = section.querySelector("input");
  const status = section.querySelector("[role=status]");
  const choices = names.slice(0, known);
  const basket = new Set();

  function element(tag, text) {
    return Object.assign(document.createElement(tag), { textContent: text });
  }

  // An item's score is the sum of the weights that reach it, plus the highest confidence.
  function offers() {
    const reaching = new Map();
    for (const [sources, whole, targets, weights, confidences, counts] of links) {
      if (!sources.every((item) => basket.has(item))) continue;
      targets.forEach((item, at) => {
        const link = { sources, whole, count: counts[at], part: weights[at], sure: confidences[at] };
        if (!basket.has(item)) reaching.set(item, [...(reaching.get(item) ?? []), link]);
      });
    }
    const found = [...reaching]
      .map(([item, own]) => {
        const surest = own.reduce((a, b) => (b.sure > a.sure ? b : a));
        surest.part += surest.sure;
        const score = own.reduce((sum, link) => sum + link.part, 0);
        return { item, score, reason: own.reduce((a, b) => (b.part > a.part ? b : a)) };
      })
      .filter((offer) => offer.score > 0)
      .sort((a, b) => b.score - a.score || a.item - b.item)
      .slice(0, OFFERS);
    for (let item = 0; item < sellers && found.length < OFFERS; item++) {
      if (!basket.has(item) && !found.some((offer) => offer.item === item)) found.push({ item });
    }
    return found;
  }

  function chip(item) {
    const button = element("button", names[item]);
    button.setAttribute("aria-label", fill(words.remove, { item: names[item] }));
    button.onclick = () => {
      basket.delete(item);
      show();
    };
    return button;
  }

  function line({ item, reason }) {
    const source = reason?.sources.map((one) => names[one]).join(" + ");
    const why = reason ? fill(words.reason, { ...reason, source }) : words.seller;
    const entry = element("li", "");
    entry.append(element("b", names[item]), " ", element("span", why));
    return entry;
  }

  function show() {
    const lines = offers().map(line);
    section.querySelector(".chips").replaceChildren(...[...basket].map(chip));
    section.querySelector(".offers").replaceChildren(...lines);
    status.textContent = basket.size && !lines.length ? words.nothing : "";
  }

  // The very name, or else the first that is, or holds, what was typed.
  function add() {
    const typed = folded(input.value);
    if (!typed) return;
    const item = [
      (name) => name === input.value,
      (name) => folded(name) === typed,
      (name) => folded(name).includes(typed),
    ]
      .map((matches) => choices.findIndex(matches))
      .find((at) => at >= 0);
    if (item === undefined) {
      status.textContent = fill(words.unknown, { item: input.value });
      return;
    }
    basket.add(item);
    input.value = "";
    show();
  }

  section.querySelector("form").onsubmit = (event) => {
    event.preventDefault();
    add();
  };
  section.querySelector("datalist").append(...choices.map((name) => new Option("", name)));
  section.hidden = false;
  show();
}

document.querySelectorAll("#basket").forEach(openBox);
