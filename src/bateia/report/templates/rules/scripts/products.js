// Finds products by what the reader typed. A product is a place in `names`.

const CHOICES = 8;

function productsOf({ names, codes }) {
  const plain = (text) => folded(text).replace(/\s+/g, " ");
  const spaced = (text) => text.replace(/[^\p{L}\p{N}]+/gu, " ");
  const plainNames = names.map(plain);
  const plainCodes = codes.map(plain);
  const texts = plainNames.map((name, item) => ` ${name} ${spaced(name)} ${plainCodes[item] ?? ""}`);
  const all = range(names.length);
  const wordsOf = (typed) => plain(typed).split(" ").filter(Boolean);

  // "cola" is not in "chocolate". Only in a script without spaces may a word start anywhere.
  function holds(item, word) {
    const isUnspaced = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u.test(word);
    return texts[item].includes(isUnspaced ? word : ` ${word}`);
  }

  // The one product with this very name or code, if there is one.
  function exact(typed) {
    const wanted = plain(typed);
    const ways = [
      (item) => names[item] === typed.trim(),
      (item) => codes[item] === typed.trim(),
      (item) => plainNames[item] === wanted || plainCodes[item] === wanted,
    ];
    const found = ways.map((way) => all.filter(way)).find((some) => some.length);
    return wanted && found?.length === 1 ? found[0] : undefined;
  }

  // The products with every word that was typed: the exact one, then those that start with them.
  function matching(typed) {
    const [words, start, very] = [wordsOf(typed), plain(typed), exact(typed)];
    const nearness = (item) => (item === very) + plainNames[item].startsWith(start);
    return all
      .filter((item) => words.length && words.every((word) => holds(item, word)))
      .sort((a, b) => nearness(b) - nearness(a));
  }

  return {
    names,
    exact,
    matching,
    byWord: (typed) => wordsOf(typed).map((word) => all.map((item) => holds(item, word))),
    listed: (items) => Array.from(items, (item) => names[item]).join(" + "),
  };
}
