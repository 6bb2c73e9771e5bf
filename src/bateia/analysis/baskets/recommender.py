"""Train a recommender: choose a scorer, judge it, and fit it on all the baskets."""

from bateia.association.data.baskets import Baskets
from bateia.association.recommending.fitting import fit
from bateia.association.recommending.history import tidied
from bateia.association.recommending.scorer_choice import FEWEST_BASKETS, choose_and_judge
from bateia.facts.baskets.recommender import RecommenderFacts
from bateia.models.recommender import RecommenderModel
from bateia.runtime.workers import Workers
from bateia.tables.baskets.coding import CodedBaskets
from bateia.text import Message


def train(coded: CodedBaskets, seed: int, threads: int | None) -> RecommenderFacts:
    """Fit the scorer that does best on baskets kept aside, with notes on what was left out."""
    with Workers(threads) as workers:
        tidy = tidied(Baskets(coded.items, coded.bounds))
        scorer, comparison = choose_and_judge(tidy, seed, workers)
        (model,) = fit(tidy, [scorer], workers)

    notes = list(coded.notes)
    if left_out := len(coded) - model.baskets:
        notes.append(Message("recommender.too_large", baskets=left_out))
    if comparison is None:
        notes.append(Message("recommender.too_few", fewest=FEWEST_BASKETS))
    return RecommenderFacts(
        RecommenderModel(model, scorer, comparison, coded.vocabulary, len(coded), notes)
    )
