"""The search for rules: mine, derive rules, test and rank them, and note what was done."""

from dataclasses import replace

from bateia.analysis.baskets.by_group import compare_groups
from bateia.analysis.baskets.evidence import OrderEvidence, broad_first
from bateia.analysis.baskets.mining import MiningInput
from bateia.analysis.baskets.rules import RuleAnalysis
from bateia.association.data.lattice import Lattice
from bateia.association.mining import budget
from bateia.association.mining.miners import Mining
from bateia.association.rules.columns import Columns, among_known_rows
from bateia.association.rules.criteria import Criteria
from bateia.association.rules.findings import Findings
from bateia.association.rules.generation import RuleSet, generate_rules
from bateia.association.rules.interest import interesting
from bateia.association.rules.query import RuleQuery, SearchPlan, plan_search
from bateia.association.rules.ranking import HIGHLIGHTS, strongest
from bateia.association.rules.significance import RuleTests, weigh_rules
from bateia.association.rules.subgroups import COMPARED, distinct_first
from bateia.association.rules.table_rows import find_columns
from bateia.facts.baskets.rules import RuleFacts
from bateia.models.rules import RuleModel
from bateia.text import Message
from bateia.text.rows import for_rows


def find_rules(loaded: MiningInput, query: RuleQuery) -> RuleAnalysis:
    """Find the rules that the query asks for. The analysis that is returned holds their facts."""
    mining, vocabulary = loaded.mining, loaded.coded.vocabulary
    by_group, on_groups = compare_groups(loaded.as_read)  # first, since it may refuse the column
    plan = plan_search(query, mining, vocabulary)
    lattice, stats = budget.mine_by_size(mining, plan.min_counts, plan.longest, query.algorithm)
    # Thresholds on a file of baskets keep their textbook meaning, whatever its items' names.
    measured = query.tested or bool(loaded.as_read.columns)
    columns, notes = find_columns(loaded.as_read, vocabulary, mining.source, measured=measured)
    # Where the test chooses the rules, filters come after it, and so cannot sway it.
    tried = plan.criteria.sizes_only() if query.automatic and query.tested else plan.criteria
    candidates = _candidates(lattice, mining, tried, columns if measured else None)
    evidence = OrderEvidence.of(loaded)
    tests, on_retest = _tests(candidates, mining, columns, query, evidence)
    found, leads, passing = _chosen(candidates, tests, query, plan.criteria)

    notes += _counts_chosen(plan) if query.automatic else []
    notes += _caps_applied(query, plan, depth=len(lattice.levels))
    predicted = candidates[:0]
    if interest := query.min_interest:
        unforeseen = interesting(found.rules, mining.taxonomy, interest)
        found, predicted = found[unforeseen], found.rules[~unforeseen]
        passing = passing[interesting(passing.rules, mining.taxonomy, interest)]
        if count := len(predicted):
            notes.append(Message("taxonomy.predicted", count=count, factor=float(interest)))
    if columns and found.tests and len(found) > 1:
        found = found[distinct_first(found.rules, mining.source)]
        notes.append(Message("table_words.distinct_first", most=COMPARED))
    notes += _outcome(found, query, is_table=columns is not None) + on_retest
    if not len(found):
        notes += _why_none(lattice, mining, plan, tested=query.tested)
    if columns:
        notes = [note.reworded(for_rows) for note in notes]
    elif len(loaded.as_read) < mining.total:
        notes.append(Message("spread.recommender", sample=len(loaded.as_read)))

    if evidence:
        # Untested rules may be millions. Those past `top` need no columns.
        found_or_top = found if tests else found[: query.top]
        listed, leads, passing = evidence.described(found_or_top, leads, passing)
        shown = (broad_first(listed) if tests and query.automatic else listed)[: query.top]
        notes += evidence.notes(shown)
    else:
        shown = found[: query.top]
    facts = RuleFacts(
        model=RuleModel(shown, passing.other_directions_of(shown), vocabulary, mining.taxonomy),
        leads=leads,
        criteria=plan.criteria,
        min_counts=plan.min_counts,
        matches=len(found),
        is_table=columns is not None,
        mined=loaded.mined(plan.min_counts[0], stats, notes + on_groups),
        by_group=by_group,
    )
    return RuleAnalysis(
        facts=facts,
        source=mining.source,
        as_read=loaded.as_read,
        columns=columns,
        predicted=predicted,
        limits=mining.limits,
        seed=mining.seed,
        group_notes=on_groups,
    )


def _candidates(
    lattice: Lattice, mining: Mining, wanted: Criteria, columns: Columns | None
) -> RuleSet:
    """Derive the rules that meet the criteria; given `columns`, among the rows that know them."""
    limits, workers = mining.limits, mining.workers
    if columns is None or not columns.has_blanks.any():
        return generate_rules(lattice, mining.total, wanted, limits, workers)
    every = generate_rules(lattice, mining.total, wanted.sides_only(), limits, workers)
    measured = among_known_rows(every, mining.source, columns, workers)
    return measured[measured.meeting(wanted)]


def _tests(
    candidates: RuleSet,
    mining: Mining,
    columns: Columns | None,
    query: RuleQuery,
    evidence: OrderEvidence | None,
) -> tuple[RuleTests | None, list[Message]]:
    """Run the test if the query calls for it; and with no support or count, that of order lines."""
    if not query.tested:
        return None, []
    tests = weigh_rules(candidates, mining.source, columns, mining.limits, mining.workers)
    if evidence and query.automatic and columns is None:
        return evidence.retested(candidates, tests)
    return tests, []


def _chosen(
    candidates: RuleSet, tests: RuleTests | None, query: RuleQuery, wanted: Criteria
) -> tuple[Findings, Findings, Findings]:
    """Give the rules to list, the leads if there are none, and the rules that pass in any
    direction if only one direction is listed."""
    if not tests:
        none = Findings(candidates[:0])
        return Findings(candidates), none, none
    every = Findings(candidates, tests)
    found = strongest(every, tests.passed, wanted, one_direction=query.automatic)
    leads = passing = found[:0]
    if not len(found):
        leads = strongest(every, tests.promising, wanted, one_direction=query.automatic)
    if query.automatic:
        passing = strongest(every, tests.passed, wanted, one_direction=False)
    return found, leads[:HIGHLIGHTS], passing


def _counts_chosen(plan: SearchPlan) -> list[Message]:
    """Note the count that was chosen for each size, and a size that a tie left out."""
    counts, most = plan.min_counts, budget.SETS_PER_SIZE
    used = enumerate(counts[:-1] if plan.tied else counts, 2)
    each = [Message("rules.count_for", count=n, size=size) for size, n in used]
    notes = [Message("rules.counts_chosen", counts=each, budget=most)] if each else []
    if plan.tied:
        notes.append(Message("rules.tied", budget=most, size=len(counts) + 1, count=counts[-1] - 1))
    return notes


def _caps_applied(query: RuleQuery, plan: SearchPlan, depth: int) -> list[Message]:
    """Note the caps on size. `depth` is the size of the longest itemsets that were found."""
    caps = {"max_size": plan.max_size, "max_antecedent": query.max_antecedent}
    # The default cap is stated only where it may have left a rule out.
    most = plan.criteria.consequent.longest
    if depth > most + 1 or most + 1 == depth == plan.longest != plan.max_size:
        caps["max_consequent"] = most
    stated = [Message(f"cap.{name}", size=size) for name, size in caps.items() if size]
    return [Message("mining.capped", caps=stated)] if stated else []


def _outcome(found: Findings, query: RuleQuery, *, is_table: bool) -> list[Message]:
    """Note whether the rules were tested, and what was left out or deserves a warning."""
    if not found.tests:
        notes = [Message("rules.untested")]
    elif is_table:
        notes = [Message("table_rules.tested_once" if query.automatic else "table_rules.tested")]
    else:
        notes = [Message("rules.tested_once" if query.automatic else "rules.tested")]
    if query.top and len(found) > query.top:
        notes.append(Message("rules.top", top=query.top, count=len(found)))
    if discouraging := int((found.rules[: query.top].counts.excess < 0).sum()):
        notes.append(Message("mining.low_lift", rules=discouraging))
    return notes


def _why_none(lattice: Lattice, mining: Mining, plan: SearchPlan, *, tested: bool) -> list[Message]:
    """Note why there is no rule, with the best support there is if the count is the cause."""
    size = plan.shortest  # the shortest rules with the sides wanted are also the commonest
    if plan.tied and len(plan.min_counts) < size:
        return []  # the note on the tie says why
    min_count = plan.min_counts[: size - 1][-1]

    def best_in(found: Lattice) -> int:
        short = Lattice(found.levels[:size], found.codes)
        limits = replace(mining.limits, rules=budget.ANY_SIZE)
        sides = plan.criteria.sides_only()
        rules = generate_rules(short, mining.total, sides, limits, mining.workers)
        return int(rules.counts.both.max(initial=0))

    if best_in(lattice):
        key = "rules.none_passes" if tested else "mining.no_rule_passes"
        return [Message(key, min_count=min_count)]
    best = budget.highest_count(mining, size, min_count, best_in)
    if not best:
        return [Message("mining.too_rare" if best is None else "mining.never", min_count=min_count)]
    percent = 100 * best / mining.total
    return [Message("mining.best_rule", min_count=min_count, count=best, percent=percent)]
