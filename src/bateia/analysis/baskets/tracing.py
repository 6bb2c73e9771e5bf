"""Apriori's search for rules, redone slowly for a learner, with the reason for each decision."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations, islice

import numpy as np

from bateia.association.data.baskets import ranks_of
from bateia.association.data.strata import SizedBaskets
from bateia.association.rules.columns import Columns
from bateia.association.rules.generation import RuleSet
from bateia.errors import LimitError
from bateia.facts.baskets.rules import RuleFacts
from bateia.facts.baskets.trace import Items, TraceFacts, TraceStep
from bateia.runtime.arrays import Codes, Words
from bateia.runtime.limits import Limits, limit_error
from bateia.text import Message

_MOST_BASKETS = 1_000_000  # a judgement: the trace holds a bit for each item in each basket


def trace_rules(
    facts: RuleFacts,
    source: SizedBaskets,
    columns: Columns | None,
    predicted: RuleSet,
    limits: Limits,
) -> TraceFacts:
    """List the steps that lead to these rules. `predicted` were dropped for a more general one."""
    if max(facts.count, int(np.count_nonzero(source.item_counts))) > limits.trace_steps:
        raise limit_error(limits, "trace_steps")
    if len(source) > _MOST_BASKETS:
        raise LimitError(Message("trace.too_many_baskets", most=_MOST_BASKETS))
    steps = list(islice(_Tracer(facts, source, columns, predicted).steps(), limits.trace_steps + 1))
    if len(steps) > limits.trace_steps:
        raise limit_error(limits, "trace_steps")
    return TraceFacts(steps, facts.mined.vocabulary.names)


def _sides(rules: RuleSet) -> set[tuple[Items, Items]]:
    nodes = zip(rules.antecedents, rules.consequents, strict=True)
    return {(rules.members(left), rules.members(right)) for left, right in nodes}


def _as_integers(items: Codes, bitsets: Words) -> dict[int, int]:
    """Give each item's bitset of baskets as the bits of an integer."""
    pairs = zip(items.tolist(), bitsets, strict=True)
    return {item: int.from_bytes(bits.tobytes(), "little") for item, bits in pairs}


class _Tracer:
    """Judges each antecedent and rule in turn, counting with integers as bitsets."""

    def __init__(
        self, facts: RuleFacts, source: SizedBaskets, columns: Columns | None, predicted: RuleSet
    ) -> None:
        found = facts.model.found
        self.facts = facts
        self.baskets = len(source)
        baskets = source.extended()
        items = np.flatnonzero(source.item_counts).astype(np.int32)
        rows = ranks_of(items, source.taxonomy.nodes)
        self.holders = _as_integers(items, baskets.bitsets(rows, len(items)))
        # The baskets in which each item is known to be there or not.
        self.known = dict.fromkeys(self.holders, 2 ** len(source) - 1)
        if columns and found.rules.known is not None:
            self.known = _as_integers(items, columns.known_rows(baskets, items))
        self.listed = _sides(found.rules)
        self.predicted = _sides(predicted)

    def steps(self) -> Iterator[TraceStep]:
        """Go level by level: judge the candidate antecedents, then the rules of those kept."""
        criteria = self.facts.criteria
        frequent = [item for item in self.holders if self._count((item,)) >= self._min_count(2)]
        candidates: Iterator[Items] = ((item,) for item in self.holders)
        shorter: list[Items] = [()]
        for size in range(1, min(criteria.antecedent.longest, criteria.longest - 1) + 1):
            kept = []
            for candidate in candidates:
                yield (step := self._antecedent(candidate, shorter))
                if step.kept:
                    kept.append(candidate)
            if not kept:
                return
            for left in kept:
                others = [item for item in frequent if item not in left]
                longest = min(criteria.consequent.longest, criteria.longest - size, len(others))
                for length in range(1, longest + 1):
                    yield from (self._rule(left, right) for right in combinations(others, length))
            shorter = kept
            candidates = (a + b[-1:] for a, b in combinations(kept, 2) if a[:-1] == b[:-1])

    def _count(self, items: Items, known: Items = ()) -> int:
        """Count the baskets that hold `items`, among those in which `known` are known."""
        shared = -1
        for item in known:
            shared &= self.known[item]
        for item in items:
            shared &= self.holders[item]
        return shared.bit_count()

    def _related(self, items: Items) -> bool:
        taxonomy = self.facts.model.taxonomy
        return any(len(taxonomy.with_ancestors([item]) & set(items)) > 1 for item in items)

    def _min_count(self, size: int) -> int:
        return self.facts.min_counts[: size - 1][-1]

    def _antecedent(self, items: Items, shorter: list[Items]) -> TraceStep:
        """Judge a candidate antecedent, given the shorter ones that were kept."""
        if any(subset not in shorter for subset in combinations(items, len(items) - 1)):
            return TraceStep(items, (), None, self.baskets, False, Message("trace.pruned"))
        if self._related(items):
            return TraceStep(items, (), None, self.baskets, False, Message("trace.related"))
        hits = self._count(items)
        needed = max(self.facts.criteria.min_antecedent_count, self._min_count(len(items) + 1))
        key = "trace.frequent" if hits >= needed else "trace.rare"
        why = Message(key, needed=needed, baskets=self.baskets)
        return TraceStep(items, (), hits, self.baskets, hits >= needed, why)

    def _rule(self, left: Items, right: Items) -> TraceStep:
        """Judge a rule, and find the first reason for dropping it if it is not listed."""
        wanted = self.facts.criteria
        hits, out_of = self._count(left + right), self._count(left, known=right)
        needed = self._min_count(len(left + right))
        judged = self._count((), known=left + right)
        lift = hits * judged / (out_of * self._count(right, known=left)) if hits else 0
        if kept := (left, right) in self.listed:
            why = Message("trace.meets")
        elif self._related(left + right):
            why = Message("trace.related")
        elif (left, right) in self.predicted:
            why = Message("trace.predicted")
        elif out_of and hits / out_of < wanted.min_confidence:
            why = Message("trace.confidence", needed=_fraction(wanted.min_confidence))
        elif hits < needed:
            why = Message("trace.rare", needed=needed, baskets=self.baskets)
        elif out_of < wanted.min_antecedent_count:
            why = Message("trace.rare", needed=wanted.min_antecedent_count, baskets=self.baskets)
        elif lift < wanted.min_lift:
            why = Message("trace.lift", lift=lift, needed=wanted.min_lift)
        elif not (wanted.antecedent.admits(left) and wanted.consequent.admits(right)):
            why = Message("trace.sides")
        elif not self.facts.model.found.tests:
            why = Message("trace.top")
        else:
            is_cut = self.facts.count < self.facts.matches
            why = Message("trace.test_or_top" if is_cut else "trace.test")
        return TraceStep(left, right, hits, out_of, kept, why)


def _fraction(share: float) -> str:
    return str(Fraction(share).limit_denominator(10**6))
