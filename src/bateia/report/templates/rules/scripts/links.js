// A recommender's packed links: the offers that they make, and the pairs that the table lists.

function linksOf(columns, baskets) {
  const bounds = boundsOf(columns.sizes);
  const [sources, targets] = [columns.steps.slice(), columns.steps.slice()];
  columns.sizes.forEach((_, source) => {
    sources.fill(source, bounds[source], bounds[source + 1]);
    for (let link = bounds[source] + 1; link < bounds[source + 1]; link++) {
      targets[link] += targets[link - 1];
    }
  });
  return { ...columns, bounds, sources, targets, baskets };
}

// As in recommending/model.py: the sum of the weights that reach an item, plus the highest
// confidence. They are added in the same order, so that they round alike.
function offersByLinks(links, n, isRounded) {
  const { bounds, sources, targets, weights, confidences, both, sales, never, lacking } = links;

  function scored([item, own]) {
    const surest = own.reduce((a, b) => (confidences[b] > confidences[a] ? b : a));
    const part = (link) => weights[link] + (link === surest ? confidences[link] : 0);
    const main = own.reduce((a, b) => (part(b) > part(a) ? b : a));
    const counts = { both: both[main], left: sales[sources[main]], right: sales[item] };
    return {
      item,
      score: own.reduce((sum, link) => sum + weights[link], 0) + confidences[surest],
      // Rounded scores are whole numbers, and each term is off by a half at most.
      doubt: (own.length + 1) / 2,
      reason: { sources: [sources[main]], judged: links.baskets, ...counts },
    };
  }

  // Whether rounding may have changed the first n. Best sellers, at 0, compete as well.
  function isClose(ranked) {
    const least = ({ score, doubt }) => score - doubt;
    const rivals = (offer, at) => ranked.slice(at + 1).some((one) => one.score + one.doubt >= least(offer));
    const isUnsure = (offer, at) => Math.abs(offer.score) <= offer.doubt || (offer.score > 0 && rivals(offer, at));
    return isRounded && ranked.slice(0, n).some(isUnsure);
  }

  function answer(basket) {
    const reaching = new Map();
    const isFree = (item) => !basket.includes(item) && !never[item];
    for (const source of [...basket].sort((a, b) => a - b)) {
      for (let link = bounds[source]; link < bounds[source + 1]; link++) {
        reaching.set(targets[link], [...(reaching.get(targets[link]) ?? []), link]);
      }
    }
    const ranked = [...reaching]
      .filter(([item]) => isFree(item))
      .map(scored)
      .sort((a, b) => b.score - a.score || a.item - b.item);
    const offers = ranked.filter((offer) => offer.score > 0).slice(0, n);
    for (let item = 0; item < sales.length && offers.length < n; item++) {
      if (isFree(item) && !offers.some((offer) => offer.item === item)) offers.push({ item });
    }
    return { offers, isClose: isClose(ranked) };
  }

  return { answer, lacks: (item) => lacking[item] };
}

// The listed links as rules, in the order of rules/ranking.py, which would cost too much to pack.
function pairsOf({ names, codes, listed, sources, targets, both, sales, baskets }) {
  const surprise = Float64Array.from(both, (seen, link) => {
    const expected = (sales[sources[link]] / baskets) * sales[targets[link]];
    const strength = seen * Math.log(seen / expected) - (seen - expected);
    return Math.round(1e6 * Math.sign(seen - expected) * strength);
  });
  const pairs = range(both.length)
    .filter((link) => listed[link])
    .sort((a, b) => surprise[b] - surprise[a] || sales[sources[a]] - sales[sources[b]]);
  return {
    names,
    codes,
    side: (pair, which) => [(which ? targets : sources)[pairs[pair]]],
    both: pairs.map((link) => both[link]),
    left: pairs.map((link) => sales[sources[link]]),
    right: pairs.map((link) => sales[targets[link]]),
    judged: pairs.map(() => baskets),
  };
}
