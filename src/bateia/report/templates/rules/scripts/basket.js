// The box to try a basket. It adds only a product that was named in full, or chosen.

// As `reason_for` in facts/baskets/offers.py.
function reasonFor({ reason }, products, bestSellerShare, words) {
  if (!reason) return words.bestSeller;
  const { confidence, lift, overall } = measuresOf(reason);
  const withoutLift = overall >= bestSellerShare ? words.sellsAnyway : words.noLift;
  return fill(lift > 1 ? words.reason : withoutLift, {
    share: percent(confidence),
    source: products.listed(reason.sources),
    count: reason.both,
    whole: reason.left,
    overall: percent(overall),
  });
}

function openBox(section, model, products, { opening, bestSellerShare }, words) {
  const [form, input, status, choices, chips, remark, list] =
    ["form", "input", "[role=status]", ".choices", ".chips", ".remark", ".offers"]
      .map((part) => section.querySelector(part));
  const places = new Map(products.names.map((name, item) => [name, item]));
  const basket = new Set(recalled("basket") ?? opening);
  const written = [...list.children];

  function chip(name, place) {
    const remover = button(name, () => {
      basket.delete(name);
      show();
      (chips.children[place] ?? chips.lastChild ?? input).focus();
    });
    remover.setAttribute("aria-label", fill(words.remove, { item: name }));
    return remover;
  }

  function line(offer) {
    const entry = element("li");
    const why = reasonFor(offer, products, bestSellerShare, words);
    entry.append(element("b", products.names[offer.item]), " ", element("span", why));
    return entry;
  }

  // The lines of the offers, and a remark on them. Those of the opening basket came with the page.
  function answer(names) {
    if (!names.length) return [model.answer([]).offers.map(line), words.start];
    if (names.length === opening.length && opening.every((name) => basket.has(name))) {
      return [written, written.length ? "" : words.nothing];
    }
    const lacking = names.filter((name) => !places.has(name) || model.lacks(places.get(name)));
    if (lacking.length) return [[], fill(words.lacking, { items: lacking.join(", ") })];
    const { offers, isClose } = model.answer(names.map((name) => places.get(name)));
    return [offers.map(line), isClose ? words.close : offers.length ? "" : words.nothing];
  }

  function show() {
    const [lines, text] = answer([...basket]);
    chips.replaceChildren(...[...basket].map(chip));
    list.replaceChildren(...lines);
    remark.textContent = text;
    section.classList.toggle("on-screen", !basket.size);
    remember("basket", [...basket]);
  }

  function add(item) {
    basket.add(products.names[item]);
    input.value = "";
    input.focus();
    suggest();
    show();
  }

  function suggest() {
    const found = products.matching(input.value);
    const shown = found.slice(0, CHOICES);
    const asking = found.length > CHOICES ? words.chooseFirst : words.choose;
    const values = { item: input.value, count: found.length, shown: shown.length };
    choices.replaceChildren(...shown.map((item) => button(products.names[item], () => add(item))));
    status.textContent = input.value.trim() && fill(found.length ? asking : words.unknown, values);
  }

  input.oninput = suggest;
  form.onsubmit = (event) => {
    event.preventDefault();
    const item = products.exact(input.value);
    if (item === undefined) choices.firstChild?.focus();
    else add(item);
  };
  form.hidden = section.hidden = false;
  show();
}
