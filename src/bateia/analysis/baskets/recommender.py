"""Train a recommender: choose a scorer, judge it, and fit it on all the baskets."""

from functools import partial

from bateia.association.data.baskets import Baskets
from bateia.association.recommending.fitting import fit
from bateia.association.recommending.history import tidied
from bateia.association.recommending.scorer_choice import (
    FEWEST_BASKETS,
    choose_and_judge,
    split_by_time,
)
from bateia.facts.baskets.recommender import RecommenderFacts
from bateia.models.next_order import NextOrderModel
from bateia.models.recommender import RecommenderModel
from bateia.runtime.workers import Workers
from bateia.tables.baskets.coding import CodedBaskets
from bateia.text import Message


def train(coded: CodedBaskets, seed: int, threads: int | None) -> RecommenderFacts:
    """Fit the scorer that does best on baskets kept aside, with notes on what was left out.

    If the baskets have customers, the work on their next orders waits for its first use.
    """
    times = coded.details.times if coded.details else None
    with Workers(threads) as workers:
        tidy = tidied(Baskets(coded.items, coded.bounds))
        split = None if times is None else split_by_time(tidy, times)
        scorer, comparison = choose_and_judge(tidy, seed, workers, split)
        (model,) = fit(tidy, [scorer], workers)

    notes = list(coded.notes)
    if left_out := len(coded) - model.baskets:
        notes.append(Message("recommender.too_large", baskets=left_out))
    if comparison is None:
        notes.append(Message("recommender.too_few", fewest=FEWEST_BASKETS))
    elif times is not None and split is None:
        notes.append(Message("next_order.not_by_time"))
    trained = RecommenderModel(
        model, scorer, comparison, coded.vocabulary, len(coded), notes, by_time=split is not None
    )
    plan = partial(_planned, coded, seed, threads) if _has_buyers(coded) else None
    return RecommenderFacts(trained, plan, coded.from_pandas)


def _has_buyers(coded: CodedBaskets) -> bool:
    customers = coded.details.customers if coded.details else None
    sizes = coded.bounds[1:] - coded.bounds[:-1]
    return customers is not None and bool(((customers.codes >= 0) & (sizes > 0)).any())


def _planned(coded: CodedBaskets, seed: int, threads: int | None) -> NextOrderModel:
    # Imported here, since scikit-learn's trees are slow to load and most calls need none.
    from bateia.analysis.baskets.next_order import plan_next_orders

    return plan_next_orders(coded, seed, threads)
