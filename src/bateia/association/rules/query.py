"""From what a user asks of `bateia.rules` to the criteria, counts and sizes to mine at."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from fractions import Fraction

from bateia.association.data.thresholds import Frequency, as_count
from bateia.association.mining import budget
from bateia.association.mining.miners import Mining
from bateia.association.rules.criteria import Criteria, Side
from bateia.errors import InputError
from bateia.tables.baskets.coding import Item, Vocabulary
from bateia.tables.spelling import folded
from bateia.text import Message

Wanted = Item | Iterable[Item] | None


@dataclass(frozen=True, kw_only=True)
class RuleQuery:
    """The arguments of `bateia.rules` that choose the rules, checked."""

    frequency: Frequency
    min_antecedent_support: Fraction | None
    min_confidence: Fraction
    min_lift: Fraction
    min_interest: Fraction | None
    max_size: int | None
    max_antecedent: int | None
    max_consequent: int | None
    antecedent: Wanted
    consequent: Wanted
    top: int | None
    significant: bool | None
    algorithm: str

    @classmethod
    def by_default(cls) -> "RuleQuery":
        """Give the query that `bateia.rules` makes when it is given no options."""
        return cls(
            frequency=Frequency.of(None, None),
            min_antecedent_support=None,
            min_confidence=Fraction(0),
            min_lift=Fraction(0),
            min_interest=None,
            max_size=None,
            max_antecedent=None,
            max_consequent=1,
            antecedent=None,
            consequent=None,
            top=None,
            significant=None,
            algorithm="auto",
        )

    @property
    def automatic(self) -> bool:
        """Whether the counts to mine at are left to Bateia."""
        return not self.frequency.is_given and self.min_antecedent_support is None

    @property
    def tested(self) -> bool:
        """Whether only the rules that pass the test are kept."""
        return self.automatic if self.significant is None else bool(self.significant)


@dataclass(frozen=True)
class SearchPlan:
    """A query, worked out for some baskets."""

    criteria: Criteria
    max_size: int | None
    """The cap on a rule's items: the user's, or the default one."""
    shortest: int
    longest: int
    """The fewest and the most items that a rule can have."""
    min_counts: list[int]
    """For pairs, then triples and so on. The last holds for all longer rules."""
    tied: bool
    """Whether the last size was left out because too many sets tie at its highest count."""


def plan_search(query: RuleQuery, mining: Mining, vocabulary: Vocabulary) -> SearchPlan:
    """Settle the criteria, and the counts and sizes to mine at."""
    any_size = budget.ANY_SIZE
    left = read_side("antecedent", query.antecedent, query.max_antecedent or any_size, vocabulary)
    right = read_side("consequent", query.consequent, query.max_consequent or any_size, vocabulary)
    right = replace(right, longest=max(right.longest, len(right.required)))
    max_size = query.max_size
    shortest = _shortest_rule(left, right, max_size)
    if query.automatic and left.longest + right.longest >= any_size:
        max_size = max_size or max(budget.DEFAULT_SIZE, shortest)
    longest = min(max_size or any_size, left.longest + right.longest)
    wanted = Criteria(left, right, longest, float(query.min_confidence), float(query.min_lift))
    if query.automatic:
        counts, tied = budget.counts_within_budget(mining, longest, budget.SETS_PER_SIZE)
        return SearchPlan(wanted, max_size, shortest, longest, counts, tied)

    count = query.frequency.among(mining.total) or 1
    if query.min_antecedent_support is not None:
        least = as_count(query.min_antecedent_support, mining.total)
        wanted = replace(wanted, min_antecedent_count=least)
        count = max(count, as_count(query.min_confidence, least))
        longest = _longest_possible(mining, count, wanted)
    return SearchPlan(wanted, max_size, shortest, longest, [count], tied=False)


def _shortest_rule(left: Side, right: Side, max_size: int | None) -> int:
    """Count the fewest items in a rule with these sides, and refuse sides that cannot be."""
    if set(left.required) & set(right.required):
        raise InputError(Message("rules.both_sides"))
    shortest = max(len(left.required), 1) + max(len(right.required), 1)
    if len(left.required) > left.longest or shortest > (max_size or budget.ANY_SIZE):
        raise InputError(Message("rules.no_room"))
    return shortest


def _longest_possible(mining: Mining, count: int, wanted: Criteria) -> int:
    """Bound the size of rules by that of the longest frequent antecedent.

    A low count admits very long sets, but no rule outgrows its antecedent by much.
    """
    left, right = wanted.antecedent.longest, wanted.consequent.longest
    if count >= wanted.min_antecedent_count or right == budget.ANY_SIZE:
        return wanted.longest
    antecedents, _ = mining.frequent(wanted.min_antecedent_count, min(left, wanted.longest - 1))
    return min(wanted.longest, max(len(antecedents.levels), 1) + right)


def read_side(argument: str, wanted: Wanted, longest: int, vocabulary: Vocabulary) -> Side:
    """Turn the names that a user gave for one side into item codes.

    A side holds every item named. Given prefixes such as "viewed:*", it holds besides those only
    items that start with one.
    """
    required: set[int] = set()
    allowed: set[int] = set()
    for name in names_in(wanted, vocabulary):
        if (code := vocabulary.find(name)) is not None:
            required.add(code)
        elif matches := _starting_with(str(name), vocabulary):
            allowed |= matches
        else:
            raise InputError(Message("rules.unknown_item", name=argument, item=name))
    only = tuple(sorted(allowed | required)) if allowed else None
    return Side(longest, tuple(sorted(required)), only)


def names_in(wanted: Wanted, vocabulary: Vocabulary) -> Iterable[Item]:
    """List the names in a side. Text is split at commas, unless it is one item's name."""
    if isinstance(wanted, str):
        is_item = vocabulary.find(wanted) is not None
        return [wanted] if is_item else [name.strip() for name in wanted.split(",")]
    if isinstance(wanted, Iterable):
        return wanted
    return [] if wanted is None else [wanted]


def _starting_with(pattern: str, vocabulary: Vocabulary) -> set[int]:
    """Find the items that a pattern such as "viewed:*" matches."""
    if not pattern.endswith("*"):
        return set()
    spelled = folded if vocabulary.loose else str
    prefix = spelled(pattern[:-1])
    names = enumerate(vocabulary.names)
    return {code for code, name in names if spelled(str(name)).startswith(prefix)}
