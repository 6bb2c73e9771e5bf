"""`bateia.rules`: read baskets, mine, derive rules, test them."""

from dataclasses import replace
from fractions import Fraction
from functools import partial
from math import inf
from typing import Any, Unpack

import numpy as np

from bateia.association.data.lattice import Lattice
from bateia.association.data.thresholds import Frequency, Threshold, as_count, exact
from bateia.association.mining import budget
from bateia.association.mining.miners import Mining
from bateia.association.rules.columns import Columns, among_known_rows
from bateia.association.rules.criteria import Criteria, Side
from bateia.association.rules.generation import RuleSet, generate_rules
from bateia.association.rules.interest import interesting
from bateia.association.rules.query import Wanted, read_side
from bateia.association.rules.ranking import strongest
from bateia.association.rules.significance import RuleTests, weigh_rules
from bateia.association.rules.table_rows import find_columns
from bateia.errors import InputError
from bateia.results.mined import Mined
from bateia.results.rules import HIGHLIGHTS, Findings, RuleQuery, Rules
from bateia.runtime.arguments import whole_number
from bateia.runtime.arrays import Flags, Ints
from bateia.runtime.limits import Limits
from bateia.runtime.workers import Workers
from bateia.tables.baskets.loading import BasketOptions, BasketReading
from bateia.text import Message
from bateia.workflows.mining import (
    ANY_SIZE,
    DEFAULT_SIZE,
    MiningInput,
    check_miner,
    open_baskets,
    size_cap,
)
from bateia.workflows.recommender import train
from bateia.workflows.recording import recorded


@recorded
def rules(
    baskets: Any,
    *,
    min_support: Threshold | None = None,
    min_count: int | None = None,
    min_antecedent_support: Threshold | None = None,
    min_confidence: Threshold | None = None,
    min_lift: Threshold | None = None,
    max_size: int | None = None,
    max_antecedent: int | None = None,
    max_consequent: int | None = 1,
    antecedent: Wanted = None,
    consequent: Wanted = None,
    top: int | None = None,
    significant: bool | None = None,
    algorithm: str = "auto",
    taxonomy: Any = None,
    min_interest: Threshold | None = None,
    seed: int = 0,
    threads: int | None = None,
    scheduler: Any = None,
    limits: Limits | None = None,
    **reading: Unpack[BasketOptions],
) -> Rules:
    """Find rules "baskets with these items also hold those".

    Given a support, antecedent support or count, that is every rule that meets the thresholds.
    Given none, it is the rules that are stronger than chance and basket size explain. The other
    arguments are those of `bateia.itemsets`; support and size count a whole rule. In a table a
    blank is unknown, so a rule is judged among the rows that have a value in each of its columns.

    Args:
        min_antecedent_support: The share of baskets that hold the "if" side alone.
        min_confidence: The share of those baskets that also hold the "then" side.
        min_lift: Confidence divided by the "then" side's share of all baskets.
        max_antecedent: The most items on the "if" side.
        max_consequent: The most items on the "then" side, or None for any number.
        antecedent: Items that the "if" side must all hold. With a prefix such as "viewed:*",
            it holds only items that start so.
        consequent: The same for the "then" side.
        top: Keep only the first so many rules.
        significant: Whether to keep only rules that pass the test, whatever else is given.
        min_interest: With a taxonomy, keep a rule only if its count or confidence is at least
            this many times what the nearest more general rules predict.
    """
    frequency = Frequency.of(min_support, min_count)
    antecedent_support = exact("min_antecedent_support", min_antecedent_support)
    confidence = exact("min_confidence", min_confidence) or Fraction(0)
    lift = exact("min_lift", min_lift, at_most=inf) or Fraction(0)
    interest = exact("min_interest", min_interest, at_most=inf)
    if interest is not None and taxonomy is None:
        raise InputError(Message("taxonomy.needed"))
    check_miner(algorithm, seed)
    max_size = size_cap("max_size", max_size, at_least=2)
    max_antecedent = size_cap("max_antecedent", max_antecedent)
    max_consequent = size_cap("max_consequent", max_consequent)
    top = None if top is None else whole_number("top", top)
    if not isinstance(significant, bool | np.bool_ | None):
        raise InputError(Message("rules.not_a_switch", value=significant))
    automatic = not frequency.is_given and antecedent_support is None
    tested = automatic if significant is None else significant
    limits = limits or Limits()

    with Workers(threads) as workers:
        options = BasketReading(**reading)
        loaded = open_baskets(baskets, options, taxonomy, limits, workers, seed, scheduler)
        mining, vocabulary = loaded.mining, loaded.coded.vocabulary
        left = read_side("antecedent", antecedent, max_antecedent or ANY_SIZE, vocabulary)
        right = read_side("consequent", consequent, max_consequent or ANY_SIZE, vocabulary)
        right = replace(right, longest=max(right.longest, len(right.required)))
        shortest = _shortest_rule(left, right, max_size)
        if automatic and left.longest + right.longest >= ANY_SIZE:
            max_size = max_size or max(DEFAULT_SIZE, shortest)
        longest = min(max_size or ANY_SIZE, left.longest + right.longest)
        wanted = Criteria(left, right, longest, float(confidence), float(lift))

        count = frequency.among(mining.total)
        if antecedent_support is not None:
            wanted = replace(
                wanted, min_antecedent_count=as_count(antecedent_support, mining.total)
            )
            count = max(count or 1, as_count(confidence, wanted.min_antecedent_count))
            longest = _longest_possible(mining, count, wanted)
        counts, tied = [count or 0], False
        if automatic:
            counts, tied = budget.counts_within_budget(mining, longest, budget.SETS_PER_SIZE)
        lattice, mined = _mine_by_size(loaded, counts, longest, algorithm)

        # Thresholds on a file of baskets keep their textbook meaning, whatever its items' names.
        measured = bool(tested or loaded.as_read.columns)
        columns, notes = find_columns(loaded, measured=measured)
        # Where the test chooses the rules, filters come after it, and so cannot sway it.
        tried = wanted.sizes_only() if automatic and tested else wanted
        candidates = _candidates(lattice, mining, tried, columns if measured else None)
        found = Findings(candidates)
        leads = passing = found[:0]
        if tested:
            evidence = weigh_rules(candidates, mining.source, columns, limits, workers)
            found, leads, passing = _sifted(candidates, evidence, wanted, one_direction=automatic)
        predicted = candidates[:0]
        if mining.taxonomy and interest:
            unforeseen = interesting(found.rules, mining.taxonomy, interest)
            found, predicted = found[unforeseen], found.rules[~unforeseen]
            passing = passing[interesting(passing.rules, mining.taxonomy, interest)]
        if automatic:
            notes += _counts_chosen(counts, tied)
        outcome = _outcome(found, top, automatic, is_table=columns is not None)
        if not len(found.rules) and not (tied and len(counts) < shortest):
            least = counts[min(shortest - 2, len(counts) - 1)]
            outcome.append(_why_none(lattice, mining, wanted, least, shortest, tested=bool(tested)))

    mined.notes.extend(notes)
    caps = {"max_size": max_size, "max_antecedent": max_antecedent}
    # The default cap is stated only where it may have left a rule out.
    depth = len(lattice.levels)
    if depth > right.longest + 1 or right.longest + 1 == depth == longest != max_size:
        caps["max_consequent"] = right.longest
    if stated := [Message(f"cap.{name}", size=size) for name, size in caps.items() if size]:
        mined.notes.append(Message("mining.capped", caps=stated))
    if interest and len(predicted):
        factor = float(interest)
        mined.notes.append(Message("taxonomy.predicted", count=len(predicted), factor=factor))
    mined.notes.extend(outcome)
    if len(loaded.as_read) < mining.total:
        mined.notes.append(Message("spread.recommender", sample=len(loaded.as_read)))
    search = RuleQuery(
        source=mining.source,
        taxonomy=mining.groups,
        criteria=wanted,
        min_counts=counts,
        matches=len(found.rules),
        predicted=predicted,
        limits=limits,
        train=partial(train, loaded.as_read, seed, threads),
        columns=columns,
        is_table=columns is not None,
    )
    shown = found[:top]
    return Rules(shown, leads, _other_directions(shown, passing), search, mined)


def _shortest_rule(left: Side, right: Side, max_size: int | None) -> int:
    """The fewest items in a rule with these sides, which must be possible."""
    if set(left.required) & set(right.required):
        raise InputError(Message("rules.both_sides"))
    shortest = max(len(left.required), 1) + max(len(right.required), 1)
    if len(left.required) > left.longest or shortest > (max_size or ANY_SIZE):
        raise InputError(Message("rules.no_room"))
    return shortest


def _longest_possible(mining: Mining, count: int, wanted: Criteria) -> int:
    """A low count admits very long sets, but no rule outgrows its antecedent by much."""
    left, right = wanted.antecedent.longest, wanted.consequent.longest
    if count >= wanted.min_antecedent_count or right == ANY_SIZE:
        return wanted.longest
    antecedents, _ = mining.frequent(wanted.min_antecedent_count, min(left, wanted.longest - 1))
    return min(wanted.longest, max(len(antecedents.levels), 1) + right)


def _mine_by_size(
    loaded: MiningInput, counts: list[int], longest: int, algorithm: str
) -> tuple[Lattice, Mined]:
    """Mine pairs at `counts[0]`, triples at the next, and all longer sets at the last."""
    reach = {count: size for size, count in enumerate(counts, 2)} | {counts[-1]: longest}
    first = partial(loaded.mining.frequent, max_size=reach.pop(counts[0]), miner=algorithm)
    lattice, mined = loaded.mine(counts[0], first)
    for count, size in reach.items():
        longer, stats = loaded.mining.frequent(count, size, algorithm)
        lattice, mined = budget.grafted(lattice, longer, count), replace(mined, stats=stats)
    return lattice, mined


def _candidates(
    lattice: Lattice, mining: Mining, wanted: Criteria, columns: Columns | None
) -> RuleSet:
    """The rules that meet the criteria; given `columns`, among the rows that know them."""
    limits, workers = mining.limits, mining.workers
    if columns is None or not columns.has_blanks.any():
        return generate_rules(lattice, mining.total, wanted, limits, workers)
    every = generate_rules(lattice, mining.total, wanted.sides_only(), limits, workers)
    measured = among_known_rows(every, mining.source, columns, workers)
    return measured[measured.meeting(wanted)]


def _sifted(
    candidates: RuleSet, evidence: RuleTests, wanted: Criteria, *, one_direction: bool
) -> tuple[Findings, Findings, Findings]:
    """The rules to list, the leads if there are none, and the rules that pass in any direction."""

    def best(eligible: Flags, once: bool) -> Findings:
        chosen = strongest(candidates, evidence.expected, eligible, wanted, one_direction=once)
        return Findings(candidates, evidence)[chosen]

    found = best(evidence.passed, one_direction)
    leads = best(evidence.promising, one_direction)[: 0 if len(found.rules) else HIGHLIGHTS]
    return found, leads, best(evidence.passed, False) if one_direction else found[:0]


def _other_directions(shown: Findings, passing: Findings) -> Findings:
    """Those of `passing` that are on the items of a rule shown, and are not shown themselves."""

    def sides(rules: RuleSet) -> Ints:
        return rules.antecedents.astype(np.int64) << 32 | rules.consequents

    if not len(passing.rules):
        return passing
    related = np.isin(passing.rules.families, shown.rules.families)
    return passing[related & ~np.isin(sides(passing.rules), sides(shown.rules))]


def _counts_chosen(counts: list[int], tied: bool) -> list[Message]:
    most = budget.SETS_PER_SIZE
    used = enumerate(counts[:-1] if tied else counts, 2)
    each = [Message("rules.count_for", count=n, size=size) for size, n in used]
    notes = [Message("rules.counts_chosen", counts=each, budget=most)] if each else []
    if tied:
        notes.append(Message("rules.tied", budget=most, size=len(counts) + 1, count=counts[-1] - 1))
    return notes


def _outcome(found: Findings, top: int | None, automatic: bool, *, is_table: bool) -> list[Message]:
    """Whether the rules were tested, and what was left out or deserves a warning."""
    rules = found.rules
    if not found.evidence:
        notes = [Message("rules.untested")]
    elif is_table:
        notes = [Message("table_rules.tested_once" if automatic else "table_rules.tested")]
    else:
        notes = [Message("rules.tested_once" if automatic else "rules.tested")]
    if top and len(rules) > top:
        notes.append(Message("rules.top", top=top, count=len(rules)))
    if discouraging := int((rules[:top].counts.excess < 0).sum()):
        notes.append(Message("mining.low_lift", rules=discouraging))
    return notes


def _why_none(
    lattice: Lattice, mining: Mining, wanted: Criteria, min_count: int, size: int, *, tested: bool
) -> Message:
    """Why there is no rule, with the best support there is if `min_count` is the cause.

    `size` is that of the shortest rules with the sides wanted, which are also the commonest.
    """

    def best_in(found: Lattice) -> int:
        short = Lattice(found.levels[:size], found.codes)
        limits = replace(mining.limits, rules=ANY_SIZE)
        rules = generate_rules(short, mining.total, wanted.sides_only(), limits, mining.workers)
        return int(rules.counts.both.max(initial=0))

    if best_in(lattice):
        key = "rules.none_passes" if tested else "mining.no_rule_passes"
        return Message(key, min_count=min_count)
    best = budget.highest_count(mining, size, min_count, best_in)
    if not best:
        return Message("mining.too_rare" if best is None else "mining.never", min_count=min_count)
    percent = 100 * best / mining.total
    return Message("mining.best_rule", min_count=min_count, count=best, percent=percent)
