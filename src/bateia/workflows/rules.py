"""`bateia.rules`: read baskets, mine, derive rules."""

from fractions import Fraction
from math import inf
from typing import Any, Unpack

from bateia.association.rule_generation import RuleFilter, generate_rules
from bateia.association.thresholds import Frequency, Threshold, as_count, exact
from bateia.results.rules import Rules
from bateia.runtime.limits import Limits
from bateia.runtime.workers import Workers
from bateia.tables.baskets.loading import BasketOptions, BasketReading, load_baskets
from bateia.text import Message
from bateia.workflows.mining import ANY_SIZE, DEFAULT_SIZE, check_miner, mine, mining_of, size_cap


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
    algorithm: str = "auto",
    seed: int = 0,
    threads: int | None = None,
    limits: Limits | None = None,
    **reading: Unpack[BasketOptions],
) -> Rules:
    """Find every rule "baskets with these items also hold those" that meets the thresholds.

    The other arguments are those of `bateia.itemsets`; support and size count a whole rule.

    Args:
        min_antecedent_support: The share of baskets that hold the "if" side alone.
        min_confidence: The share of those baskets that also hold the "then" side.
        min_lift: Confidence divided by the "then" side's share of all baskets.
        max_antecedent: The most items on the "if" side.
        max_consequent: The most items on the "then" side, or None for any number.
    """
    frequency = Frequency.of(min_support, min_count)
    antecedent_support = exact("min_antecedent_support", min_antecedent_support)
    confidence = exact("min_confidence", min_confidence) or Fraction(0)
    lift = exact("min_lift", min_lift, at_most=inf) or Fraction(0)
    check_miner(algorithm, seed)
    max_size = size_cap("max_size", max_size, at_least=2)
    max_antecedent = size_cap("max_antecedent", max_antecedent)
    max_consequent = size_cap("max_consequent", max_consequent)
    left, right = max_antecedent or ANY_SIZE, max_consequent or ANY_SIZE
    if not (frequency.is_given or antecedent_support is not None or left + right < ANY_SIZE):
        max_size = max_size or DEFAULT_SIZE
    longest = min(max_size or ANY_SIZE, left + right)
    limits = limits or Limits()

    with Workers(threads) as workers:
        coded = load_baskets(baskets, BasketReading(**reading), limits)
        mining = mining_of(coded, limits, workers)
        count, antecedent_count = frequency.among(len(coded)), 1
        if antecedent_support is not None:
            antecedent_count = as_count(antecedent_support, len(coded))
            count = max(count or 1, as_count(confidence, antecedent_count))
            if count < antecedent_count and max_consequent:
                # A low count admits very long sets, but no rule outgrows its antecedent by much.
                antecedents, _ = mining.frequent(antecedent_count, min(left, longest - 1))
                longest = min(longest, max(len(antecedents.levels), 1) + right)
        lattice, mined = mine(coded, mining, count, longest, algorithm)
        wanted = RuleFilter(float(confidence), float(lift), antecedent_count, left, right)
        found = generate_rules(lattice, len(coded), wanted, limits, workers)

    caps = {"max_size": max_size, "max_antecedent": max_antecedent}
    # The default cap is stated only where it may have left a rule out.
    depth = len(lattice.levels)
    if depth > right + 1 or right + 1 == depth == longest != max_size:
        caps["max_consequent"] = max_consequent
    if stated := [Message(f"cap.{name}", size=size) for name, size in caps.items() if size]:
        mined.notes.append(Message("mining.capped", caps=stated))
    if not len(found):
        key = "mining.no_rule_passes" if len(lattice.levels) > 1 else "mining.no_pairs"
        mined.notes.append(Message(key, min_count=mined.min_count))
    elif count is None:
        mined.notes.append(Message("mining.untested"))
    if discouraging := found.count_below_chance():
        mined.notes.append(Message("mining.low_lift", rules=discouraging))
    return Rules(found, mined)
