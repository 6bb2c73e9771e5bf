"""What `Itemsets` and `Rules` both tell about their mining."""

from bateia.association.data.lattice import Stats
from bateia.facts.baskets.mined import Mined
from bateia.results.speaking import Speaking


class MiningResult(Speaking):
    """A result with work counters and notes."""

    _mined: Mined

    @property
    def stats(self) -> Stats:
        """How much work the miner did.

        Returns:
            Counters by name: `passes`, and the miner's own, such as `candidates` by size.
        """
        return dict(self._mined.stats)

    @property
    def notes(self) -> list[str]:
        """Whatever was assumed, merged, capped or left out.

        Returns:
            One sentence a note.
        """
        return [str(note) for note in self._mined.notes]
