"""Tables with a column for each group, cut into parts that fit a sheet of paper."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

# In the page's pixels: what A4 leaves beside the rows' names, a digit, and a cell's padding.
_ROOM, _LETTER, _PADDING = 680, 7.5, 18
# Words wrap, so no cell needs more letters than this on a line.
_WIDEST = 22
_MOST_COLUMNS = 12


class TableParts(NamedTuple):
    cell_width: int
    columns: list[Sequence[int]]


def table_parts(groups: Sequence[int], texts: Iterable[str], repeated: int = 0) -> TableParts:
    """Share the groups evenly among tables that each have `repeated` other columns too."""
    letters = max((len(word) for text in texts for word in text.split()), default=0)
    width = math.ceil(_PADDING + _LETTER * min(max(letters, 4), _WIDEST))
    tables = math.ceil(len(groups) / min(_ROOM // width - repeated, _MOST_COLUMNS))
    each = math.ceil(len(groups) / tables)
    return TableParts(width, [groups[at : at + each] for at in range(0, len(groups), each)])
