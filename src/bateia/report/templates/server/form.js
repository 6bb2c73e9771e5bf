"use strict";

const locale = document.documentElement.lang;
const byId = (id) => document.getElementById(id);
// The token lives here alone, so that closing the page forgets it.
let credentials = {};

// Strings become text nodes, so nothing that a user or a model holds is read as HTML.
function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function request(route, options = {}) {
  const headers = { "Content-Type": "application/json", ...credentials };
  return fetch(route, { ...options, headers });
}

// Makes a function that posts a body and shows the reply, unless a later one was posted meanwhile.
function asking(route, place, draw) {
  let latest;
  return async (body) => {
    const mine = (latest = Symbol());
    let shown;
    try {
      const response = await request(route, { method: "POST", body: JSON.stringify(body) });
      const reply = await response.json();
      const notes = (reply.notes ?? []).map((note) => element("li", "", note));
      shown = response.ok
        ? [draw(reply), element("ul", "notes", ...notes)]
        : [element("p", "warning", reply.detail)];
    } catch {
      shown = [element("p", "warning", document.body.dataset.unreachable)];
    }
    if (mine === latest) place.replaceChildren(...shown);
  };
}

function onSubmit(form, act) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    act();
  });
}

// Reads a number with the marks of the page's language, and gives NaN for anything else.
function numberIn(text) {
  const swapped = (mark) => (mark === "." ? "," : ".");
  const english = locale === "en" ? text : text.replace(/[.,]/g, swapped);
  const isNumber = /^[-+]?([1-9]\d{0,2}(,\d{3})+|\d+|(?=\.\d))(\.\d*)?(e[-+]?\d+)?$/i.test(english);
  const number = isNumber ? Number(english.replaceAll(",", "")) : NaN;
  return Number.isFinite(number) ? number : NaN;
}

function answerIn(field) {
  if (field.dataset.kind === "ticks") {
    const ticked = [...field.querySelectorAll(":checked")].map((box) => box.value);
    return ticked.join(field.dataset.separator) || null;
  }
  const text = field.querySelector("input, select").value;
  if (!text.trim()) return null;
  return field.dataset.kind === "number" ? numberIn(text.trim()) : text;
}

// Nearly all is not all.
function percent(share) {
  const shown = share < 0.995 ? Math.round(100 * share) : Math.floor(1000 * share) / 10;
  return `${shown.toLocaleString(locale)}%`;
}

function startRow(form) {
  const words = form.dataset;
  const fields = [...form.querySelectorAll("[data-column]")];
  const names = byId("names").querySelectorAll(".named");
  const ask = asking("predict", byId("group"), ({ scores: [row] }) => {
    if (row.cluster < 0) return element("p", "verdict", words.noGroup);
    const name = names[row.cluster].cloneNode(true);
    const probability = words.probability.replace("{share}", percent(row.probability));
    const card = element("div", `verdict ${name.classList[1]}`, name, element("p", "", probability));
    const second = names[row.runner_up]?.cloneNode(true);
    if (second) card.append(element("p", "how", words.runnerUp, " ", second));
    return card;
  });
  form.addEventListener("input", ({ target }) => {
    const isWrong = Number.isNaN(answerIn(target.closest("[data-column]")));
    target.setCustomValidity(isWrong ? words.notANumber : "");
    byId("group").replaceChildren();
  });
  onSubmit(form, async () => {
    const cells = fields.map((field) => [JSON.parse(field.dataset.column), answerIn(field)]);
    await ask({ rows: [Object.fromEntries(cells)], scores: true });
    byId("group").scrollIntoView({ block: "nearest" });
  });
}

function offerList(pairs, nothing) {
  const line = ([label, why]) => element("li", "", element("b", "", label), element("span", "", why));
  return pairs.length ? element("ol", "", ...pairs.map(line)) : element("p", "", nothing);
}

function startBasket(form) {
  const basket = new Set(JSON.parse(form.dataset.basket));
  const input = byId("item");
  const ask = asking("recommend", byId("offers"), ({ recommendations }) =>
    offerList(recommendations.map((offer) => [offer.label, offer.reason]), form.dataset.nothing),
  );
  function chip(item) {
    const button = Object.assign(element("button", "", item), { type: "button" });
    button.setAttribute("aria-label", form.dataset.remove.replace("{item}", () => item));
    button.addEventListener("click", () => {
      basket.delete(item);
      refresh();
      input.focus();
    });
    return button;
  }
  function refresh() {
    form.querySelector(".held").replaceChildren(...[...basket].map(chip));
    ask({ basket: [...basket], reasons: true });
  }
  onSubmit(form, () => {
    if (input.value.trim()) basket.add(input.value);
    input.value = "";
    refresh();
  });
  refresh();
}

function startCustomer(form) {
  const ask = asking("next-order", byId("next-order"), ({ offers }) =>
    offerList(offers.map((offer) => [offer.label, offer.because]), form.dataset.nothing),
  );
  onSubmit(form, () =>
    ask({ customers: [byId("customer-id").value.trim()], repeats: !byId("only-new").checked }),
  );
}

// Browsers lend the clipboard only to loopback and HTTPS. Elsewhere the text is left selected.
function startCopying(section) {
  for (const figure of section.querySelectorAll("figure")) {
    const [button, code] = figure.querySelectorAll("button, code");
    const label = button.textContent;
    button.addEventListener("click", () => {
      getSelection().selectAllChildren(code);
      const copied = () => (button.textContent = section.dataset.copied);
      navigator.clipboard?.writeText(code.textContent).then(copied, () => {});
    });
    button.addEventListener("blur", () => (button.textContent = label));
  }
}

function startUnlocking(form) {
  const refuse = (why) => form.querySelector(".reply").replaceChildren(element("p", "warning", why));
  onSubmit(form, async () => {
    // A header holds bytes, and the server compares those of UTF-8.
    const bytes = new TextEncoder().encode(byId("token").value);
    credentials = { Authorization: `Bearer ${String.fromCharCode(...bytes)}` };
    const response = await request("form").catch(() => null);
    if (response?.status === 401) return refuse(form.dataset.wrong);
    if (!response?.ok) return refuse(document.body.dataset.unreachable);
    // The server has escaped this, as it does the whole page where there is no token.
    byId("content").innerHTML = await response.text();
    start();
    document.querySelector("h1").focus();
  });
}

function start() {
  const parts = {
    unlock: startUnlocking,
    row: startRow,
    items: startBasket,
    customer: startCustomer,
    calls: startCopying,
  };
  for (const [id, startPart] of Object.entries(parts)) if (byId(id)) startPart(byId(id));
}

start();
