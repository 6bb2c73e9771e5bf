"""The facts of some of a search's rules, or of all of them in another order."""

from dataclasses import replace

from bateia.association.rules.findings import Findings
from bateia.facts.baskets.rules import RuleFacts
from bateia.runtime.arrays import Ints
from bateia.text import Message


def chosen(
    facts: RuleFacts, positions: Ints, turned: Findings, notes: list[Message], order: str | None
) -> RuleFacts:
    """Keep the rules at these places, and those of `turned` that are their other directions."""
    found = facts.model.found[positions]
    is_cut = len(found) < facts.count
    is_first_change = (is_cut or bool(order)) and not (facts.is_selection or facts.sorted_by)
    notes = [Message("choosing.earlier_notes")] * is_first_change + notes
    narrowed = replace(
        facts,
        model=replace(facts.model, found=found, turned=turned.other_directions_of(found)),
        mined=replace(facts.mined, notes=facts.mined.notes + notes),
        is_selection=facts.is_selection or is_cut,
        sorted_by=order or facts.sorted_by,
        saved_tests=facts.saved_tests and facts.saved_tests[positions],
    )
    if facts.saved_summary is None:
        return narrowed
    tests, summary = narrowed.saved_tests, facts.saved_summary.copy()
    summary["passing"] = int(tests.passed.sum()) if tests else None
    summary["highlights"] = narrowed.highlights()
    return replace(narrowed, saved_summary=summary)
