"""`bateia.recommender`: read baskets, choose and judge a scorer, fit it on all of them."""

from typing import Any, Unpack

from bateia.association.data.baskets import Baskets
from bateia.association.recommending.fitting import fit
from bateia.association.recommending.history import tidied
from bateia.association.recommending.scorer_choice import FEWEST_BASKETS, choose_and_judge
from bateia.results.recommender import Recommender, Trained
from bateia.runtime.arguments import whole_number
from bateia.runtime.limits import Limits
from bateia.runtime.workers import Workers
from bateia.tables.baskets.coding import CodedBaskets
from bateia.tables.baskets.loading import BasketOptions, BasketReading, load_baskets
from bateia.text import Message
from bateia.workflows.recording import recorded


@recorded
def recommender(
    baskets: Any,
    *,
    seed: int = 0,
    threads: int | None = None,
    limits: Limits | None = None,
    **reading: Unpack[BasketOptions],
) -> Recommender:
    """Learn what to offer for a basket, and measure that against offering best sellers.

    Args:
        baskets: A path, a list of lists, a one-hot table or sparse matrix, or a long table.
        seed: Decides which baskets are held out, and which of their items are hidden.
        reading: As for `bateia.itemsets`.
    """
    seed = whole_number("seed", seed, at_least=0)
    return train(load_baskets(baskets, BasketReading(**reading), limits or Limits()), seed, threads)


def train(coded: CodedBaskets, seed: int, threads: int | None) -> Recommender:
    with Workers(threads) as workers:
        tidy = tidied(Baskets(coded.items, coded.bounds))
        scorer, comparison = choose_and_judge(tidy, seed, workers)
        (model,) = fit(tidy, [scorer], workers)

    notes = list(coded.notes)
    if left_out := len(coded) - model.baskets:
        notes.append(Message("recommender.too_large", baskets=left_out))
    if comparison is None:
        notes.append(Message("recommender.too_few", fewest=FEWEST_BASKETS))
    return Recommender(Trained(model, scorer, comparison, coded.vocabulary, len(coded), notes))
