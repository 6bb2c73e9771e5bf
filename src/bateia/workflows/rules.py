"""`bateia.rules`: read baskets, mine, derive rules, test them."""

from dataclasses import replace
from fractions import Fraction
from functools import partial
from math import inf
from typing import Any, Unpack

import numpy as np

from bateia.association.budget import SETS_PER_SIZE, counts_within_budget, grafted
from bateia.association.criteria import Criteria, Side
from bateia.association.interest import interesting
from bateia.association.lattice import Lattice
from bateia.association.miners import Mining
from bateia.association.ranking import strongest
from bateia.association.rule_generation import generate_rules
from bateia.association.significance import weigh_rules
from bateia.association.thresholds import Frequency, Threshold, as_count, exact
from bateia.errors import InputError
from bateia.results.mined import Mined
from bateia.results.rules import HIGHLIGHTS, Findings, Rules, Search
from bateia.runtime.arguments import whole_number
from bateia.runtime.limits import Limits
from bateia.runtime.workers import Workers
from bateia.tables.baskets.loading import BasketOptions, BasketReading
from bateia.text import Message
from bateia.workflows.mining import ANY_SIZE, DEFAULT_SIZE, Shop, check_miner, open_shop, size_cap
from bateia.workflows.recommender import train
from bateia.workflows.recording import recorded
from bateia.workflows.sides import Wanted, read_side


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
    arguments are those of `bateia.itemsets`; support and size count a whole rule.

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
        shop = open_shop(baskets, options, taxonomy, limits, workers, seed, scheduler)
        mining, vocabulary = shop.mining, shop.coded.vocabulary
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
        counts = counts_within_budget(mining, longest) if count is None else [count]
        lattice, mined = _mine_by_size(shop, counts, longest, algorithm)

        # Where the test chooses the rules, filters come after it, and so cannot sway it.
        tried = wanted.sizes_only() if automatic and tested else wanted
        candidates = generate_rules(lattice, mining.total, tried, limits, workers)
        found = Findings(candidates)
        leads = found[:0]
        if tested:
            evidence = weigh_rules(candidates, mining.source, limits, workers)
            found, leads = (
                Findings(candidates, evidence)[
                    strongest(candidates, evidence.expected, kept, wanted, one_direction=automatic)
                ]
                for kept in (evidence.passed, evidence.promising)
            )
            leads = leads[: 0 if len(found.rules) else HIGHLIGHTS]
        predicted = candidates[:0]
        if mining.taxonomy and interest:
            unforeseen = interesting(found.rules, mining.taxonomy, interest)
            found, predicted = found[unforeseen], found.rules[~unforeseen]

    if automatic:
        mined.notes.append(_counts_chosen(counts))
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
    mined.notes.extend(_outcome(found, mined.min_count, top, automatic))
    if len(shop.as_read) < mining.total:
        mined.notes.append(Message("spread.recommender", sample=len(shop.as_read)))
    search = Search(
        source=mining.source,
        taxonomy=mining.groups,
        criteria=wanted,
        min_counts=counts,
        matches=len(found.rules),
        predicted=predicted,
        limits=limits,
        train=partial(train, shop.as_read, seed, threads),
    )
    return Rules(found[:top], leads, search, mined)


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
    shop: Shop, counts: list[int], longest: int, algorithm: str
) -> tuple[Lattice, Mined]:
    """Mine pairs at `counts[0]`, triples at the next, and all longer sets at the last."""
    reach = {count: size for size, count in enumerate(counts, 2)} | {counts[-1]: longest}
    first = partial(shop.mining.frequent, max_size=reach.pop(counts[0]), miner=algorithm)
    lattice, mined = shop.mine(counts[0], first)
    for count, size in reach.items():
        longer, stats = shop.mining.frequent(count, size, algorithm)
        lattice, mined = grafted(lattice, longer, count), replace(mined, stats=stats)
    return lattice, mined


def _counts_chosen(counts: list[int]) -> Message:
    each = [Message("rules.count_for", count=n, size=size) for size, n in enumerate(counts, 2)]
    return Message("rules.counts_chosen", counts=each, budget=SETS_PER_SIZE)


def _outcome(found: Findings, min_count: int, top: int | None, automatic: bool) -> list[Message]:
    """Whether the rules were tested, and what was left out or deserves a warning."""
    rules = found.rules
    if found.evidence:
        notes = [Message("rules.tested_once" if automatic else "rules.tested")]
    else:
        notes = [Message("rules.untested")]
    if top and len(rules) > top:
        notes.append(Message("rules.top", top=top, count=len(rules)))
    if len(rules.lattice.levels) < 2:
        notes.append(Message("mining.no_pairs", min_count=min_count))
    elif not len(rules):
        key = "rules.none_passes" if found.evidence else "mining.no_rule_passes"
        notes.append(Message(key, min_count=min_count))
    if discouraging := int((rules[:top].counts.excess < 0).sum()):
        notes.append(Message("mining.low_lift", rules=discouraging))
    return notes
