"""Hide one item of a basket that the model has not seen, and look for it among the offers."""

import math
from dataclasses import dataclass

import numpy as np

from bateia.association.data.baskets import Baskets
from bateia.association.recommending.model import ItemLinks
from bateia.runtime.arrays import Codes, Flags, Floats, Ints
from bateia.runtime.blocks import spans
from bateia.runtime.workers import Workers

# Trials in one task for a thread. A judgement.
_BLOCK_TRIALS = 1024
_Z = 1.96  # the normal quantile for 95%


@dataclass(frozen=True)
class HiddenItems:
    """Holds trials: baskets with one item taken out, and those items."""

    shown: Baskets
    hidden: Codes

    @classmethod
    def of(cls, baskets: Baskets, chosen: Ints, random: np.random.Generator) -> "HiddenItems":
        """Hide one item, at random, from each of the chosen baskets."""
        whole = baskets.take(chosen)
        at = whole.bounds[:-1] + random.integers(whole.sizes)
        shown = Baskets(np.delete(whole.items, at), whole.bounds - np.arange(len(whole.bounds)))
        return cls(shown, whole.items[at])

    def found(self, model: ItemLinks, n: int, workers: Workers) -> Flags:
        """Tell, by trial and place among `n` offers, whether the hidden item is there."""
        shown = Baskets(model.ranks_of(self.shown.items), self.shown.bounds)
        hidden = model.ranks_of(self.hidden)
        parts = spans(len(hidden), _BLOCK_TRIALS)
        offers = np.concatenate(workers.map(lambda part: model.offers(shown[part], n)[0], parts))
        found: Flags = (offers == hidden[:, None]) & (offers >= 0)
        return found


@dataclass(frozen=True)
class PairedHits:
    """Counts the trials in which the model alone, best sellers alone, or both found the item."""

    trials: int
    model_only: int
    sellers_only: int
    both: int

    @classmethod
    def of(cls, model: Flags, sellers: Flags) -> "PairedHits":
        """Compare what `HiddenItems.found` gives for the model and for best sellers."""
        ours, theirs = model.any(axis=1), sellers.any(axis=1)
        cells = ours & ~theirs, theirs & ~ours, ours & theirs
        return cls(len(model), *(int(cell.sum()) for cell in cells))

    def interval(self) -> tuple[float, float]:
        """Give Agresti and Min's 95% interval for the difference of the paired hit rates."""
        trials, lead = self.trials + 2, self.model_only - self.sellers_only
        differing = self.model_only + self.sellers_only + 1
        margin = _Z * math.sqrt(differing - lead**2 / trials)
        return max((lead - margin) / trials, -1.0), min((lead + margin) / trials, 1.0)


def leads(gains: Codes | Floats, others: Codes | Floats) -> bool:
    """Whether the first gains, paired with the others, are ahead by more than a standard error."""
    lead = gains - others
    return bool(lead.mean() > lead.std() / np.sqrt(len(lead)))
