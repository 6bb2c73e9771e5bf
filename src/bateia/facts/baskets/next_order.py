"""What is shown of the offers for next orders: which way is served, and how each way did."""

import re
from dataclasses import asdict, dataclass
from datetime import date
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from bateia.association.recommending.next_order.records import OFFERS, Way
from bateia.models.next_order import NextOrderModel
from bateia.runtime.arrays import Codes
from bateia.tables.inference.dates import as_date
from bateia.text import Message, say
from bateia.text.figures import figure

_DATE = re.compile(r"\d{4}-\d\d-\d\d")

_Z = 1.96  # the normal quantile for 95%


@dataclass(frozen=True)
class Lead:
    """The ranker's precision less a baseline's, with a paired 95% interval over customers."""

    difference: float
    interval: list[float]

    @classmethod
    def of(cls, ours: Codes, theirs: Codes) -> "Lead":
        gains = (ours - theirs) / OFFERS
        mean, margin = float(gains.mean()), _Z * float(gains.std(ddof=1) / np.sqrt(len(gains)))
        return cls(mean, [mean - margin, mean + margin])


@dataclass(frozen=True)
class NextOrderEvaluation:
    """The share of `n` offers that were in the next order, for the `customers` who came back."""

    verdict: str
    """Against `own_most_ordered`: "better" or "no_clear_difference" if the ranker is served,
    else "baseline" or "untested"."""
    served: Way
    n: int = OFFERS
    customers: int = 0
    since: str | None = None
    """Where the test starts: a date, or a number if the times are plain numbers."""
    precision: float | None = None
    """Of the way that is served."""
    ranker_precision: float | None = None
    own_most_ordered_precision: float | None = None
    best_sellers_precision: float | None = None
    against_own_most_ordered: Lead | None = None
    against_best_sellers: Lead | None = None

    @property
    def headline(self) -> str:
        """The sentence that says which way is served, and why."""
        return say(f"next_verdict.{self.served if self.verdict == 'baseline' else self.verdict}")

    @property
    def rates(self) -> list[tuple[str, float, bool]]:
        """The name and precision of each way that was tested, and whether it is served."""
        rates = {
            "ranker": self.ranker_precision,
            "own_most_ordered": self.own_most_ordered_precision,
            "best_sellers": self.best_sellers_precision,
        }
        return [
            (say(f"next_way.{way}"), rate, way == self.served)
            for way, rate in rates.items()
            if rate is not None
        ]

    @property
    def sentences(self) -> list[str]:
        """What was tested, and the ranker's lead over each baseline."""
        leads = {
            "own_most_ordered": self.against_own_most_ordered,
            "best_sellers": self.against_best_sellers,
        }
        said = [
            say(
                f"next_lead.{name}",
                lead=100 * lead.difference,
                low=100 * lead.interval[0],
                high=100 * lead.interval[1],
            )
            for name, lead in leads.items()
            if lead
        ]
        if not (said and self.since):
            return []
        since = date.fromisoformat(self.since) if _DATE.fullmatch(self.since) else float(self.since)
        tested = say("next_order.tested", n=self.n, customers=self.customers, since=figure(since))
        return [tested, *said]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class NextOrderFacts:
    """The offers for next orders. Only `model` holds customers' ids."""

    model: NextOrderModel

    @property
    def notes(self) -> list[Message]:
        return self.model.notes

    @cached_property
    def evaluation(self) -> NextOrderEvaluation:
        served, test = self.model.served, self.model.test
        if test is None:
            return NextOrderEvaluation("untested", served)
        lead = Lead.of(test.ranker, test.own_most_ordered)
        verdict = "better" if lead.interval[0] > 0 else "no_clear_difference"
        return NextOrderEvaluation(
            verdict=verdict if served == "ranker" else "baseline",
            served=served,
            customers=len(test.ranker),
            since=_moment(test.cut, self.model.is_dated),
            precision=_precision(getattr(test, served)),
            ranker_precision=_precision(test.ranker),
            own_most_ordered_precision=_precision(test.own_most_ordered),
            best_sellers_precision=_precision(test.best_sellers),
            against_own_most_ordered=lead,
            against_best_sellers=Lead.of(test.ranker, test.best_sellers),
        )

    def description(self) -> dict[str, Any]:
        """Describe the offers in a few JSON values, none of which is an id."""
        return {
            "customers": len(self.model.customers),
            "evaluation": self.evaluation.to_dict(),
            "notes": list(map(str, self.notes)),
        }


@dataclass(frozen=True)
class CustomerOffers:
    """The offers for some customers, as `bateia recommend --next-order` prints them."""

    facts: NextOrderFacts
    table: pl.DataFrame
    about: dict[str, Any]
    """The description of the recommender that they belong to."""

    def to_dict(self) -> dict[str, Any]:
        described = self.about | {"next_order": self.facts.description()}
        return {"offers": self.table.to_dicts(), **described}


def _precision(hits: Codes) -> float:
    return float(hits.mean()) / OFFERS


def _moment(time: float, is_dated: bool) -> str:
    if is_dated:
        return as_date(time).isoformat()
    return f"{time:.15g}"
