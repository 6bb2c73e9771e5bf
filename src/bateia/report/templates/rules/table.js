
function enliven(section) {
  const STEP = 20;
  const body = section.querySelector("tbody");
  const search = section.querySelector("input");
  const status = section.querySelector("[role=status]");
  const more = section.querySelector(".more");
  const headers = [...section.querySelectorAll("th")];
  const collator = new Intl.Collator(locale, { numeric: true });
  const rules = [...body.rows].map((row) => {
    const sides = [row.cells[0].textContent, row.cells[1].textContent];
    const keys = [...sides, ...row.dataset.keys.split(" ").map(Number)];
    return { row, keys, text: folded(sides.join(" ")) };
  });
  let most = STEP;

  function show() {
    const words = folded(search.value).split(/\s+/);
    const found = rules.filter((rule) => words.every((word) => rule.text.includes(word)));
    body.replaceChildren(...found.slice(0, most).map((rule) => rule.row));
    status.textContent = fill(status.dataset.words, { shown: body.rows.length, all: found.length });
    more.hidden = found.length <= most;
  }

  function sort(header, column) {
    const isText = column < 2;
    const before = header.getAttribute("aria-sort");
    const rises = before ? before === "descending" : isText;
    const compare = isText ? collator.compare : (a, b) => a - b;
    rules.sort((a, b) => (rises ? 1 : -1) * compare(a.keys[column], b.keys[column]));
    headers.forEach((other) => other.removeAttribute("aria-sort"));
    header.setAttribute("aria-sort", rises ? "ascending" : "descending");
    show();
  }

  headers.forEach((header, column) => (header.onclick = () => sort(header, column)));
  search.oninput = () => {
    most = STEP;
    show();
  };
  more.onclick = () => {
    most *= 5;
    show();
  };
  search.hidden = false;
  show();
}

document.querySelectorAll("#rules").forEach(enliven);
