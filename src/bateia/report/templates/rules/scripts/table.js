// The table: it searches and sorts all the rules, and draws a screenful at a time.

const SCREENFUL = 20;

// For each column, what a rule is sorted by, and how that is written.
function columnsOf(rules, products, baskets, words) {
  const { both } = rules;
  const measure = (name) => (rule) => measuresOf(countsOf(rules, rule))[name];
  const marked = (isMarked, text) => (isMarked ? `! ${text}` : text);
  const side = (which) => [(rule) => products.listed(rules.side(rule, which).sort()), (text) => text];
  return {
    if: side(0),
    then: side(1),
    count: [(rule) => both[rule], figure],
    expected: [(rule) => rules.expected[rule], expectedCount],
    support: [(rule) => both[rule] / baskets, percent],
    confidence: [measure("confidence"), percent],
    lift: [measure("lift"), (lift) => marked(lift < 1, fixed(lift, 2))],
    base: [measure("overall"), percent],
    customers: [
      (rule) => rules.customers[rule],
      (count, rule) => marked(rules.few_customers[rule], figure(count)),
    ],
    value: [(rule) => rules.value[rule], figure],
    trend: [(rule) => rules.trend[rule], (trend) => words.trends[trend] ?? ""],
  };
}

// Texts become their places in alphabetical order, which are far quicker to compare.
function sortable(keys) {
  if (typeof keys[0] !== "string") return keys;
  const texts = [...new Set(keys)].sort(new Intl.Collator(locale, { numeric: true }).compare);
  const places = new Map(texts.map((text, place) => [text, place]));
  return keys.map((text) => places.get(text));
}

function openTable(section, rules, baskets, words) {
  const products = productsOf(rules);
  const columns = columnsOf(rules, products, baskets, words);
  const [body, search, choices, status, more] = ["tbody", "input", ".choices", "[role=status]", ".more"]
    .map((part) => section.querySelector(part));
  const headers = new Map([...section.querySelectorAll("th")].map((th) => [th.dataset.column, th]));
  const state = recalled("table") ?? { typed: "", column: null, rises: false, most: SCREENFUL };
  let ordered, found, product;

  function sort() {
    ordered = range(rules.both.length);
    headers.forEach((header) => header.removeAttribute("aria-sort"));
    if (!headers.has(state.column)) return;
    headers.get(state.column).setAttribute("aria-sort", state.rises ? "ascending" : "descending");
    const keys = sortable(ordered.map(columns[state.column][0]));
    ordered.sort((a, b) => (state.rises ? keys[a] - keys[b] : keys[b] - keys[a]));
  }

  // A product's whole name finds that product alone. Otherwise each word must be in some item.
  function filter() {
    product = products.exact(state.typed);
    const tests = product === undefined
      ? products.byWord(state.typed).map((holders) => (item) => holders[item])
      : [(item) => item === product];
    const passes = (rule) => tests.every((test) => rules.side(rule, 0).some(test) || rules.side(rule, 1).some(test));
    found = ordered.filter(passes);
    const others = products.matching(state.typed).filter((item) => item !== product);
    choices.replaceChildren(...others.slice(0, CHOICES).map(choice));
  }

  function choice(item) {
    return button(products.names[item], () => {
      search.value = products.names[item];
      search.focus();
      search.oninput();
    });
  }

  function row(rule) {
    const line = element("tr");
    for (const [name, header] of headers) {
      const [key, written] = columns[name];
      const cell = line.appendChild(element("td", written(key(rule), rule)));
      if (cell.cellIndex > 1) cell.dataset.name = header.textContent.trim();
    }
    return line;
  }

  // It names the search, since the field is not printed.
  function sentence() {
    if (product !== undefined) return words.exact;
    if (!state.typed.trim()) return words.showing;
    return found.length ? words.matching : words.noRule;
  }

  function draw() {
    body.replaceChildren(...found.slice(0, state.most).map(row));
    const item = products.names[product] ?? state.typed;
    status.textContent = fill(sentence(), { shown: body.rows.length, all: found.length, item });
    more.hidden = found.length <= state.most;
    for (const key of section.querySelectorAll("[data-marks]")) {
      const place = headers.get(key.dataset.marks).cellIndex;
      key.hidden = ![...body.rows].some((line) => line.cells[place].textContent.startsWith("!"));
    }
    remember("table", state);
  }

  function change(changes, ...steps) {
    Object.assign(state, changes);
    [...steps, draw].forEach((step) => step());
  }

  for (const [column, header] of headers) {
    header.replaceChildren(button(header.textContent.trim(), null));
    header.onclick = () => {
      const rises = column === state.column ? !state.rises : header.cellIndex < 2;
      change({ column, rises, most: SCREENFUL }, sort, filter);
    };
  }
  search.oninput = () => change({ typed: search.value, most: SCREENFUL }, filter);
  more.onclick = () => {
    const first = state.most;
    change({ most: first + 4 * SCREENFUL });
    Object.assign(body.rows[first], { tabIndex: -1 }).focus();
  };
  Object.assign(search, { value: state.typed, hidden: false });
  change({}, sort, filter);
}
