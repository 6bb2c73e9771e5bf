"""The figures of each segment of customers, and the plain name that follows from them."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self, cast

import polars as pl

from bateia.text import Message

# Judgements. Customers are late after so many usual gaps between orders, or a quarter of the
# export's days, and lost after twice that, but never in fewer days than these.
_LATE_GAPS = 2
_SOONEST_LATE, _SOONEST_LOST = 21, 90
# A judgement: a big spender spends more than this many times what the typical customer does.
_BIG = 2
_FEWEST_REGULAR_ORDERS = 3

_MEASURES = "recency", "frequency", "monetary", "average_order", "different_items", "tenure"
_CONTRASTS = {
    "recency": ("more_recent", "less_recent"),
    "frequency": ("fewer_orders", "more_orders"),
    "monetary": ("spending_less", "spending_more"),
}


@dataclass(frozen=True)
class Typical:
    """The median of each figure among some customers, or None where the export lacks it."""

    recency: float | None
    frequency: float
    monetary: float | None
    average_order: float | None
    different_items: float
    tenure: float | None

    @classmethod
    def of(cls, customers: pl.DataFrame) -> Self:
        medians: dict[str, Any] = {
            name: customers[name].median() if name in customers.columns else None
            for name in _MEASURES
        }
        return cls(**medians)


@dataclass(frozen=True, kw_only=True)
class Segment:
    """One segment of a shop's customers."""

    cluster: int
    name: Message
    kind: str
    """What its figures say of it. A name that was kept from an earlier plan may say otherwise."""
    customers: int
    share: float
    revenue: float | None
    revenue_share: float | None
    typical: Typical

    @property
    def advice(self) -> Message:
        return Message(f"segment_advice.{self.kind}")

    def to_dict(self) -> dict[str, Any]:
        words = {"name": str(self.name), "advice": str(self.advice)}
        return vars(self) | words | {"typical": dict(vars(self.typical))}


@dataclass(frozen=True)
class _Yardstick:
    """What is usual in this shop, which a segment is held against."""

    everyone: Typical
    mean_spend: float
    days: float
    gap: float

    @classmethod
    def of(cls, customers: pl.DataFrame) -> Self:
        everyone = Typical.of(customers)
        days = 0 if everyone.tenure is None else cast(float, customers["tenure"].max())
        return cls(everyone, _mean_spend(customers), days, _usual_gap(customers) or days)

    def kind(self, customers: pl.DataFrame, one: Typical, spends_most: bool) -> str:
        """Say what sort these customers are, whose typical figures are `one`."""
        usual = self.everyone
        is_big = (one.monetary or 0) > max(_BIG * (usual.monetary or 0), 0)
        is_big = is_big and _mean_spend(customers) > self.mean_spend
        is_regular = one.frequency >= _FEWEST_REGULAR_ORDERS
        # Those who come back are judged by their own rhythm, and the rest by the shop's.
        own_gap = _usual_gap(customers) if is_regular else None
        late = max(min(_LATE_GAPS * (own_gap or self.gap), self.days / 4), _SOONEST_LATE)
        is_frequent = is_regular and one.frequency > usual.frequency
        if one.recency is not None and one.recency > late:
            if one.recency > max(2 * late, _SOONEST_LOST):
                return "lost_big" if is_big else "lapsed" if is_frequent else "lost"
            return "lapsing_big" if is_big else "lapsing"
        if is_frequent:
            return "best" if is_big and spends_most else "loyal"
        if is_big:
            return "big"
        if one.tenure is not None and one.tenure < min(self.days / 4, usual.tenure or 0):
            return "new"
        return "regular" if is_regular else "occasional" if one.frequency > 1 else "once"


def _mean_spend(customers: pl.DataFrame) -> float:
    return cast(float, customers["monetary"].mean()) if "monetary" in customers.columns else 0


def _usual_gap(customers: pl.DataFrame) -> float | None:
    """The median of the days between orders, among those who came back on another day."""
    if "recency" not in customers.columns:
        return None
    active = pl.col("tenure") - pl.col("recency")
    gaps = customers.filter(active > 0).select(active / (pl.col("frequency") - 1))
    return cast(float | None, gaps.to_series().median())


def segments_of(customers: pl.DataFrame, kept_names: Mapping[int, Message]) -> list[Segment]:
    """Describe and name each `cluster` of a customer table, in order."""
    parts = customers.sort("cluster").partition_by("cluster")
    typical = [Typical.of(part) for part in parts]
    yardstick, most = _Yardstick.of(customers), max(one.monetary or 0 for one in typical)
    pairs = zip(parts, typical, strict=True)
    kinds = [yardstick.kind(part, one, one.monetary == most) for part, one in pairs]
    names = _distinct_names(kinds, typical, kept_names)
    has_money = "monetary" in customers.columns
    revenues = [float(part["monetary"].sum()) if has_money else None for part in parts]
    total = sum(revenue or 0 for revenue in revenues)
    return [
        Segment(
            cluster=at,
            name=names[at],
            kind=kinds[at],
            customers=len(part),
            share=len(part) / len(customers),
            revenue=revenue,
            revenue_share=revenue / total if revenue is not None and total > 0 else None,
            typical=typical[at],
        )
        for at, (part, revenue) in enumerate(zip(parts, revenues, strict=True))
    ]


def _distinct_names(
    kinds: list[str], typical: list[Typical], kept: Mapping[int, Message]
) -> list[Message]:
    """Name each segment by its kind, and those of one kind also by what parts them most."""
    alike = defaultdict(list)
    for at, kind in enumerate(kinds):
        alike[kind].append(at)
    names = [Message(f"segment_name.{kind}") for kind in kinds]
    for group in (group for group in alike.values() if len(group) > 1):
        measure = max(_CONTRASTS, key=lambda name: _spread([typical[at] for at in group], name))
        low, *_, high = sorted(group, key=lambda at: getattr(typical[at], measure) or 0)
        if _spread([typical[low], typical[high]], measure) > 1:
            for at, contrast in zip((low, high), _CONTRASTS[measure], strict=True):
                names[at] = Message(f"segment_name.{contrast}", name=names[at])
    taken = set(map(str, kept.values()))
    for at, name in enumerate(names):
        if at in kept:
            names[at] = kept[at]
        elif str(name) in taken:
            names[at] = Message("rename.numbered", name=name, group=at)
        taken.add(str(names[at]))
    return names


def _spread(segments: list[Typical], measure: str) -> float:
    values = [max(getattr(one, measure) or 0, 0) + 1 for one in segments]
    return float(max(values) / min(values))
