"""What itemsets and rules both remember about their mining."""

from dataclasses import dataclass

from bateia.association.data.lattice import Stats
from bateia.tables.baskets.coding import Vocabulary
from bateia.text import Message


@dataclass(frozen=True)
class Mined:
    """The baskets that were mined, the count that they were mined at, and the notes on both."""

    baskets: int
    vocabulary: Vocabulary
    min_count: int
    stats: Stats
    notes: list[Message]
    as_pandas: bool
    threads: int | None
