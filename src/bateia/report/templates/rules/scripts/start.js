// Unpacks the page's data, and brings the box and the table to life.

async function start({ digits, baskets, listing, box, words }) {
  const [table, boxColumns] = await Promise.all(
    [listing, box?.columns].map((columns) => columns && unpacked(columns, digits)),
  );
  const links = boxColumns?.weights && linksOf(boxColumns, box.baskets);
  if (box && boxColumns.names.length) {
    const model = links ? offersByLinks(links, box.n, box.step > 0) : offersByRules(boxColumns, box.n);
    openBox(document.querySelector("#basket"), model, productsOf(boxColumns), box, words);
  }
  const section = document.querySelector("#rules");
  if (section && table) openTable(section, rulesOf(table), baskets, words);
  else if (section) openTable(section, pairsOf(links), links.baskets, words);
}

// An old browser that cannot unpack keeps the page as it is with scripts off.
const ready = window.DecompressionStream && start(JSON.parse(document.querySelector("#data").text));
