// Packed rules, and the offers that they make, as in models/rules.py.

// Adds `side(rule, 0)`, the items of a rule's "if" side, and `side(rule, 1)`, those of its "then".
function rulesOf(columns) {
  const { items, sizes } = columns;
  const bounds = boundsOf(sizes);
  const side = (rule, which) => items.slice(bounds[2 * rule + which], bounds[2 * rule + which + 1]);
  return { ...columns, side };
}

// Worked out step by step as in Python, so that a figure on a half rounds the same way.
function measuresOf({ both, left, right, judged }) {
  const [confidence, lift] = [both / left, (both * judged) / (left * right)];
  return { confidence, lift, overall: confidence / lift };
}

function countsOf({ both, left, right, judged }, rule) {
  return { both: both[rule], left: left[rule], right: right[rule], judged: judged[rule] };
}

// The rules come surest first, and a basket holds the groups above its items too.
function offersByRules(columns, n) {
  const { side, both, ancestry, never } = rulesOf(columns);

  function held(basket) {
    const items = new Set(basket);
    for (let at = 0; at < ancestry.length; at += 2) {
      if (basket.includes(ancestry[at])) items.add(ancestry[at + 1]);
    }
    return items;
  }

  function answer(basket) {
    const [items, offers] = [held(basket), new Map()];
    for (let rule = 0; rule < both.length && offers.size < n; rule++) {
      const sources = side(rule, 0);
      if (!sources.every((item) => items.has(item))) continue;
      for (const item of side(rule, 1)) {
        if (items.has(item) || never[item] || offers.has(item)) continue;
        offers.set(item, { item, reason: { sources: sources.sort(), ...countsOf(columns, rule) } });
      }
    }
    return { offers: [...offers.values()].slice(0, n), isClose: false };
  }

  return { answer, lacks: (item) => [...held([item])].some((one) => columns.lacking[one]) };
}
