"""Tell whether baskets are the rows of a table, and which of its columns have blanks."""

import numpy as np

from bateia.association.data.strata import SizedBaskets
from bateia.association.rules.columns import Columns, count_values
from bateia.tables.baskets.coding import CodedBaskets, Vocabulary
from bateia.text import Message

# Sales written as `product=quantity` fill few of their cells, and there a blank does mean "no".
# A half is a judgement.
_LEAST_FILLED = 0.5


def find_columns(
    as_read: CodedBaskets, vocabulary: Vocabulary, source: SizedBaskets, *, measured: bool
) -> tuple[Columns | None, list[Message]]:
    """Find the columns of a table, or of baskets whose `column=value` items make one, with notes.

    `vocabulary` has the taxonomy's groups too.
    `measured` says whether the rules' measures will leave out the rows with blanks.
    """
    given = as_read.columns
    column_of = given or _columns_in_names(as_read.vocabulary)
    if not column_of:
        return None, []
    names, places = np.unique(list(column_of.values()), return_inverse=True)
    items = np.array([vocabulary.find(item) for item in column_of])
    of_item = np.full(len(vocabulary), -1, np.int32)
    of_item[items] = places
    rows, values = count_values(source, of_item)
    is_filled = rows[rows > 0].mean() >= _LEAST_FILLED * len(source)
    if not given and (len(names) < 2 or (values > rows).any() or not is_filled):
        return None, []

    # An excluded value leaves a gap that is no blank, and a lone value is a ticked box.
    means_no = np.bincount(places) == 1
    means_no[places[source.item_counts[items] == 0]] = True
    has_gaps = (rows > 0) & (rows < len(source))
    notes = [] if given else [Message("blanks.table_found", count=len(names))]
    if unknown := names[has_gaps & ~means_no].tolist():
        notes.append(Message("blanks.unknown" if measured else "blanks.as_no", columns=unknown))
    if absent := names[has_gaps & means_no].tolist():
        notes.append(Message("blanks.absent", columns=absent))
    return Columns(of_item, has_gaps & ~means_no, source.taxonomy), notes


def _columns_in_names(vocabulary: Vocabulary) -> dict[str, str]:
    """Give each item's column, if all are written `column=value`."""
    names = vocabulary.names.cast(str)
    if not names.str.contains("^[^=]+=").all():
        return {}
    return {name: name.partition("=")[0] for name in names}
