"""What itemsets and rules both remember about their mining."""

from dataclasses import dataclass

from bateia.association.data.lattice import Stats
from bateia.tables.baskets.coding import Vocabulary
from bateia.text import Message


@dataclass(frozen=True)
class Mined:
    baskets: int
    vocabulary: Vocabulary
    min_count: int
    stats: Stats
    notes: list[Message]
    as_pandas: bool
    threads: int | None


class MiningResult:
    _mined: Mined

    @property
    def stats(self) -> Stats:
        """Work counters: `passes`, and the miner's own, such as `candidates` by size."""
        return dict(self._mined.stats)

    @property
    def notes(self) -> list[str]:
        """Whatever was assumed, merged, capped or left out."""
        return [str(note) for note in self._mined.notes]
