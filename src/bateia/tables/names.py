"""Column names: finding the one a user means, and what a name says about its column."""

import difflib
import re
import unicodedata
from collections.abc import Iterable, Sequence

from bateia.errors import InputError
from bateia.tables.spelling import folded
from bateia.text import Message

Names = str | int | Iterable[str | int]

_ID_WORDS = {
    "id",
    "uuid",
    "guid",
    "cod",
    "codigo",
    "code",
    "cpf",
    "cnpj",
    "cep",
    "zip",
    "zipcode",
    "sku",
    "ean",
}
_ID_ENDINGS = {
    "no",
    "nr",
    "num",
    "number",
    "numero",
    "key",
    "index",
    "matricula",
    "phone",
    "telefone",
}
_JOINED_ID = (
    r"(customer|client|user|order|product|item|row|member|account)id"
    r"|(id|cod)(cliente|pedido|produto)"
)
_BASKET_WORDS = {
    *("order", "invoice", "transaction", "basket", "ticket", "receipt", "cart", "session", "tid"),
    *(
        "pedido",
        "nota",
        "nf",
        "cupom",
        "venda",
        "compra",
        "transacao",
        "cesta",
        "carrinho",
        "fatura",
    ),
}
_ITEM_WORDS = {
    "item",
    "product",
    "produto",
    "sku",
    "stock",
    "article",
    "artigo",
    "description",
    "descricao",
}
_QUANTITY_WORDS = {"quantity", "qty", "quantidade", "qtd", "qtde", "quant", "units", "unidades"}


def resolve(wanted: str | int, names: Sequence[str]) -> str:
    """The column with this name, in any letter case, or at this position from 0."""
    if str(wanted) in names:
        return str(wanted)
    if not isinstance(wanted, str) and wanted in range(len(names)):
        return names[wanted]
    for simplify in (folded, _bare):
        if len(matches := [name for name in names if simplify(name) == simplify(str(wanted))]) == 1:
            return matches[0]
    by_bare = {_bare(name): name for name in names}
    if near := difflib.get_close_matches(_bare(str(wanted)), by_bare, n=1):
        raise InputError(Message("columns.misspelt", column=str(wanted), nearest=by_bare[near[0]]))
    raise InputError(Message("columns.unknown", column=str(wanted), columns=list(names)))


def resolve_all(wanted: Names | None, names: Sequence[str]) -> list[str]:
    """Find the columns meant. A string is one name, or else several with commas between."""
    if wanted is None:
        return []
    if isinstance(wanted, str):
        wanted = split_at_commas(wanted, {folded(name) for name in names})
    listed = wanted if isinstance(wanted, Iterable) else [wanted]
    return list(dict.fromkeys(resolve(name, names) for name in listed))


def split_at_commas(text: str, known: set[str]) -> list[str]:
    """Split at commas, except those inside a known name."""
    parts, names = text.split(","), []
    while parts:
        length = next(
            (n for n in range(len(parts), 1, -1) if folded(",".join(parts[:n])) in known), 1
        )
        names.append(",".join(parts[:length]))
        parts = parts[length:]
    return [name for name in names if name.strip()]


def is_pattern(name: str) -> bool:
    """Whether Polars takes the name for a regular expression, and so cannot find the column."""
    return name.startswith("^") and name.endswith("$")


def is_unnamed(name: str) -> bool:
    """Whether Bateia, pandas or Polars gives this name to a first column that has none."""
    return re.fullmatch(r"column_1|Unnamed: 0(\.\d+)?|", name) is not None


def _bare(name: str) -> str:
    return "".join(
        c for c in unicodedata.normalize("NFD", folded(name)) if not unicodedata.combining(c)
    )


def words_of(name: str) -> list[str]:
    """The words of a name, in lower case and without accents."""
    return re.findall(r"[a-z]+", _bare(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)))


def sounds_like_code(name: str) -> bool:
    """Whether the name is a code's: `customer_id` or `cod_municipio`, but not `lines_of_code`."""
    words = words_of(name)
    ends = {*words[:1], *words[-1:]}
    named = bool(ends & _ID_WORDS) or re.fullmatch(_JOINED_ID, "".join(words)) is not None
    return named and not {"of", "count", "total"} & set(words)


def sounds_like_id(name: str) -> bool:
    """Whether the name is a code's, or ends as `invoice_no` does."""
    return sounds_like_code(name) or bool(set(words_of(name)[-1:]) & _ID_ENDINGS)


def sounds_like_date(name: str) -> bool:
    """Whether the name has a word for a date."""
    return bool({"date", "data", "dt", "day", "dia"} & set(words_of(name)))


def sounds_like_basket(name: str) -> bool:
    """Whether the name has a word for an order, and none for a date."""
    return bool(_BASKET_WORDS & set(words_of(name))) and not sounds_like_date(name)


def sounds_like_item(name: str) -> bool:
    """Whether the name has a word for a product."""
    return bool(_ITEM_WORDS & set(words_of(name)))


def sounds_like_quantity(name: str) -> bool:
    """Whether the name has a word for a quantity."""
    return bool(_QUANTITY_WORDS & set(words_of(name)))
