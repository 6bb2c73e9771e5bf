// Numbers in the page's language, as text/figures.py writes them.

const formats = [];

function fixed(value, decimals) {
  formats[decimals] ??= new Intl.NumberFormat(locale, {
    minimumFractionDigits: decimals,
    maximumFractionDigits: decimals,
    roundingMode: "halfEven",
  });
  // An exact half goes to the even digit, as in Python, where toFixed would round it up.
  const isHalf = Math.abs(value * 2 ** (decimals + 1)) % 2 === 1;
  return formats[decimals].format(isHalf ? value : Number(value.toFixed(decimals)));
}

function figure(value) {
  if (Number.isInteger(value)) return fixed(value, 0);
  return fixed(value, Math.min(20, Math.max(0, 2 - Math.floor(Math.log10(Math.abs(value))))));
}

function percent(share) {
  let decimals = share >= 0.1 || !share ? 0 : share >= 0.001 ? 1 : 3;
  if (share && share < 1e-5) decimals = -2 - Math.floor(Math.log10(share));
  const text = fixed(100 * share, decimals);
  return `${text === "100" && share < 1 ? fixed(Math.floor(1000 * share) / 10, 1) : text}%`;
}

function expectedCount(count) {
  if (count >= 3) return fixed(count, 0);
  return count.toLocaleString(locale, { maximumSignificantDigits: 2, roundingMode: "halfEven" });
}
