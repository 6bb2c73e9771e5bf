"""Whole numbers that label things, told from amounts by their name and values together.

A name can state that a column holds codes (`cod_municipio`), hint at it (`NR_PARTIDO`), or name a
measure (`NR_IDADE`). A hint needs one sign in the values. Without one the signs must be strong.
"""

import re
from dataclasses import dataclass
from typing import Literal, cast

import polars as pl

from bateia.tables.grid import Table, is_text
from bateia.tables.names import is_unnamed, sounds_like_code, sounds_like_id, words_of

# These limits are judgements. Fewer rows than the first can count up, or all differ, by chance.
_FEW_ROWS = 20
_ROWS_FOR_A_WIDTH = 10
# Amounts this long seldom all have the same number of digits. One digit less leaves a doubt.
_LONG_CODE = 8
# So many ties would be expected of amounts, before it means something that there are none.
_TELLING_TIES = 10
_LOOK_FIRST = 2000
# Labels stand within so many columns of their codes.
_BESIDE = 3

_LETTER = r"[A-Za-z]|[^ -~]"

# Names are matched as lower-case words with spaces between them.
_STATED = re.compile(
    r"^(cd|tp) [a-z]|^(row ?(names?|num(ber)?)|cod(igo)?[a-z]*(cli|prod|mun|uf)[a-z]*)$"
    r"|(^| )(post(al)? ?code|[a-z]*(bar|geo|pin)cod(e|igo)|ibge|ddd|cnae|cbo|ncm|isbn|ssn|[pfs]k)$"
    r"|(^| )(celular|telefone|fone|whatsapp|(tele|cell)?phone number|matricula|protocolo)$"
)
# "Número de" comes before a count as readily as before a code.
_OPENS_AS_CODE = re.compile(r"^(co|sq|seq|nr|nro|nu|num|numero) [a-z]")
_ENDS_AS_CODE = re.compile(
    r"( (no|nr|cd|ref)|num|number|numero|nbr|key|code|phone|mobile|[a-z]{3} ?id)$"
    r"|^(cod|id)[a-z]{3,}$|^(account|conta|serial|ref|rg|nis|pis|inscricao|registro)$"
)
_ORDINARY_WORD = re.compile(
    r"(paid|said|laid|acid|lipid|valid|humid|grid|brid|rapid|solid|covid|oid|uid|bid|turkey)$"
)
_MEASURE = re.compile(
    r"(^| )(qt|qtde?|qty|vl|vlr|pc|tx|n|of|avg|mean|media|sum|soma|max|min|per|pop|pib|gdp"
    r"|age|idade|ano|year|mes|month|week|semana|day|dia|hora|hour|time|tempo|duration|duracao"
    r"|ft|feet|m|km|kg|mi|ppm|ppb|mg|usd|brl|eur|level|nivel|rate|taxa|cost|custo|fee|cap|size"
    r"|peso|weight|altura|height|area|score|nota|rank|count|gasto|spend|spent|paid|pago)( |$)"
    r"|total|quanti|amount|valor|value|price|preco|income|renda|salar|revenue|receita|fatura"
    r"|popula|balance|saldo|profit|lucro|budget|orcamento|despesa|patrimonio|capital|volume"
    r"|turnover|debt|divida|loan|worth|invest|distanc|limit"
)


@dataclass(frozen=True)
class CodeFinding:
    """What a column of whole numbers is taken for, if not plainly for amounts."""

    kind: Literal["index", "id", "code", "amount"]
    is_doubtful: bool = False


def judge_codes(column: pl.Series, table: Table) -> CodeFinding | None:
    """Tell what these whole numbers are, or give None if nothing suggests that they are codes."""
    name, values = " ".join(words_of(column.name)), column.drop_nulls()
    if not len(values):
        return None
    ordered = _if_all_differ(values)
    if ordered is not None and (kind := _labels_rows(values, ordered, table)):
        return CodeFinding(kind)
    label: Literal["id", "code"] = "code" if ordered is None else "id"
    is_measure = _MEASURE.search(name) is not None
    if sounds_like_code(column.name):
        return CodeFinding(label)
    if cast(float, values.head(_LOOK_FIRST).min()) < -9:  # a code for "not known" may be -1
        return None
    if _STATED.search(name) and (not is_measure or twin_of(column, table)):
        return CodeFinding(label)
    if is_measure:
        return None
    if _is_hint(name):
        return _judge_hinted(column, name, label, table)
    return None if name.endswith("s") else _judge_unnamed(column, label, table)


def _is_hint(name: str) -> bool:
    """Whether the name could be a code's. A plural, as in `NR_FILHOS`, is that of a count."""
    if _OPENS_AS_CODE.search(name):
        return name.startswith(("co ", "sq ")) or not name.endswith(("s", "children", "people"))
    return bool(_ENDS_AS_CODE.search(name)) and not _ORDINARY_WORD.search(name)


def _judge_hinted(
    column: pl.Series, name: str, label: Literal["id", "code"], table: Table
) -> CodeFinding | None:
    values = column.drop_nulls()
    width = _width(values)
    if twin_of(column, table) or (width >= 5 and len(values) >= 3):
        return CodeFinding(label)
    if label == "id" and len(values) >= _FEW_ROWS:
        return CodeFinding(label)
    # Counts start at 0, and `atomic_number` or `num_rooms` fill a range of short numbers.
    may_count = name.startswith("num ") or re.search(r"(no|nr|num|number|numero)$", name)
    if width >= (3 if may_count else 2) or _is_scattered(values):
        return CodeFinding(label, is_doubtful=True)
    if name.endswith(("key", "id", "code", " cd")) or name.startswith(("co ", "sq ", "cod")):
        return None if name.endswith("s") else CodeFinding(label, is_doubtful=True)
    is_count = name.startswith("num ") or cast(float, values.min()) == 0
    return None if is_count else CodeFinding("amount", is_doubtful=True)


def _judge_unnamed(
    column: pl.Series, label: Literal["id", "code"], table: Table
) -> CodeFinding | None:
    """Judge by the values, under a name that says nothing."""
    values = column.drop_nulls()
    if len(values) < _ROWS_FOR_A_WIDTH:
        return None
    twin, width = twin_of(column, table), _width(values)
    shares_a_word = twin and set(words_of(twin)) & set(words_of(column.name))
    if width >= _LONG_CODE or shares_a_word or (twin and width >= 5):
        return CodeFinding(label, is_doubtful=True)
    if label == "id" and width >= 4 and len(values) >= _FEW_ROWS:
        opens_in_order = column.name == table.cells.columns[0] and values.is_sorted()
        if opens_in_order or _is_too_distinct(values):
            return CodeFinding(label, is_doubtful=True)
    if width == _LONG_CODE - 1 or (twin and width):
        return CodeFinding("amount", is_doubtful=True)
    return None


def _width(values: pl.Series) -> int:
    """The number of digits that all the values have, a few aside, or 0 if there is none."""
    for part in (values.head(_LOOK_FIRST), values):
        digits = len(str(int(max(0, cast(float, part.head(_LOOK_FIRST).median())))))
        if digits == 1 or digits > 18:
            return 0
        if len(part) - part.is_between(10 ** (digits - 1), 10**digits - 1).sum() > stray_rows(
            len(part)
        ):
            return 0
    return digits


def _is_scattered(values: pl.Series) -> bool:
    """Whether the values recur, and yet most numbers between them never occur.

    Amounts fill their range, unless they come in round steps.
    """
    head = values.head(_LOOK_FIRST)
    distinct = head.unique().sort()
    if len(distinct) < 4 or len(head) < 4 * len(distinct):
        return False
    steps = distinct.diff().drop_nulls()
    return cast(float, steps.median()) > 2 and bool((distinct % 5 != 0).any())


def _is_too_distinct(values: pl.Series) -> bool:
    """Whether so many amounts in so narrow a range would have had far more ties."""
    span = cast(int, values.max()) - cast(int, values.min()) + 1
    expected = min(len(values) ** 2 / (2 * span), len(values) / 3)
    return expected >= _TELLING_TIES * (1 + len(values) - values.n_unique())


def twin_of(codes: pl.Series, table: Table) -> str | None:
    """Name a column of text near this one that has one label for each code, and no other."""
    at = table.cells.get_column_index(codes.name)
    for position in range(max(0, at - _BESIDE), min(table.cells.width, at + _BESIDE + 1)):
        labels = table.cells.to_series(position)
        if position == at or not is_text(labels.dtype):
            continue
        labels = labels.head(_LOOK_FIRST).cast(pl.String)
        if not labels.head(_FEW_ROWS).str.contains(_LETTER).any():
            continue
        pairs = pl.DataFrame({"code": codes.head(_LOOK_FIRST), "label": labels}).drop_nulls()
        count = pairs.n_unique()
        recur = 1 < count <= len(pairs) / 2
        if recur and count == pairs["code"].n_unique() == pairs["label"].n_unique():
            return labels.name
    return None


def _if_all_differ(values: pl.Series) -> pl.Series | None:
    """The distinct values in order, if nearly every row has its own."""
    strays = stray_rows(len(values))
    if len(values) < 3 or values.head(1000).n_unique() < min(len(values), 1000) - strays:
        return None
    ordered = values.unique().sort()
    return ordered if len(ordered) >= len(values) - strays else None


def _labels_rows(
    values: pl.Series, ordered: pl.Series, table: Table
) -> Literal["index", "id"] | None:
    """Tell whether numbers that all differ, as many amounts do, are a saved index or a counter.

    An index lacks the name that the other columns have. An id is named like one, or counts up.
    """
    strays = stray_rows(len(values))
    has_names = any(not re.fullmatch(r"column_\d+", name) for name in table.cells.columns)
    if is_unnamed(values.name) and has_names and table.cells.width > 1:
        return "index"
    inner = ordered[strays : len(ordered) - strays]
    span = cast(int, inner.max()) - cast(int, inner.min()) + 1
    # A sample has gaps that the table has not.
    expected = len(inner) * (table.drawn_from or len(values)) / len(values)
    # A counter still counts after the table is sorted, but a few rows can do that by chance.
    counts = abs(span - expected) <= strays * expected / len(inner) and (
        len(values) >= _FEW_ROWS or values.is_sorted()
    )
    is_row_label = (
        is_unnamed(values.name)
        and len(values) >= _FEW_ROWS
        and (values.cast(pl.Float64).diff() < 0).sum() <= strays
        and values[0] < len(values)
    )
    return "id" if counts or is_row_label or sounds_like_id(values.name) else None


def stray_rows(rows: int) -> int:
    """How many rows may break a pattern without changing what the column is taken for."""
    return 0 if rows < _FEW_ROWS else max(2, rows // 100)
