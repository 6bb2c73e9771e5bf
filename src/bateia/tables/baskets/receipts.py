"""Receipt numbers at the start of each basket's line, which are no items."""

import polars as pl

from bateia.tables.orders.behaviour import NEARLY_ALL

# Judgements. The more signs there are, the fewer lines it takes to rule out chance.
_LINES_LOOKED_AT = 2000
_LINES_NEEDED = {1: 20, 2: 4, 3: 3}


def lead_the_lines(lines: pl.Series) -> bool:
    """Whether each line opens with a number of its own, such as 17 or T17.

    The signs are that these rise, that they rise by one, and that none is bought on another line.
    """
    lines = lines.head(_LINES_LOOKED_AT).list.eval(pl.element().str.strip_chars())
    lines = lines.list.eval(pl.element().filter(pl.element() != ""))
    lines = lines.filter(lines.list.len() > 0)
    firsts, rest = lines.list.first(), lines.list.slice(1)
    numbers = firsts.str.extract(r"^\S{0,16}?(\d{1,18})$").cast(pl.Int64, strict=False)
    if len(lines) < 2 or numbers.null_count() or not firsts.is_unique().all():
        return False
    if (rest.list.len() > 0).sum() < NEARLY_ALL * len(lines):
        return False
    steps = numbers.diff().drop_nulls()
    is_apart = not rest.explode().is_in(firsts.implode()).any()
    signs = sum([(steps > 0).all(), (steps == 1).all(), is_apart])
    return signs > 0 and len(lines) >= _LINES_NEEDED[signs]
