"""A shop's plan in the terminal, in brief."""

from bateia.cli.terminal import Terminal
from bateia.facts.sales.plan import PlanFacts, money, trend_mark
from bateia.text import say
from bateia.text.figures import figure, percent

_SHOWN = 5  # a display limit


def show(facts: PlanFacts, terminal: Terminal, has_files: bool) -> None:
    """Print the headline, and a few lines for each of the four questions."""
    terminal.headline(facts.headline)
    terminal.line(facts.lede)
    _show_segments(facts, terminal)
    _show_differences(facts, terminal)
    _show_together(facts, terminal)
    verdict = facts.offers.verdict if facts.offers else [facts.why_no_offers]
    _answer(say("plan.offers"), [" ".join(verdict)], terminal)
    if not has_files:
        terminal.line()
        terminal.line(say("sales.more"), "dim")


def brief_notes(facts: PlanFacts) -> list[str]:
    """Give the notes on the export, and say where those on the method are."""
    notes = list(dict.fromkeys(map(str, facts.notes)))
    count = len(facts.method_notes)
    return [*notes, say("sales.method_notes", count=count)] if count else notes


def _answer(question: str, lines: list[str], terminal: Terminal) -> None:
    terminal.line()
    terminal.line(question, "bold")
    for line in lines:
        terminal.line(line)


def _table(title: str, rows: list[dict[str, str]], texts: int, terminal: Terminal) -> None:
    """Print the columns that hold anything. The first `texts` of them are words."""
    filled = [name for name in rows[0] if any(row[name] for row in rows)]
    headers = [say(f"plan_brief.{name}") for name in filled]
    cells = [[row[name] for name in filled] for row in rows]
    terminal.table(title, headers, cells, ("l" * texts).ljust(len(filled), "r"))


def _show_segments(facts: PlanFacts, terminal: Terminal) -> None:
    if not facts.segments:
        _answer(say("plan.who"), [facts.why_unanswered], terminal)
        return
    rows = [
        {
            "name": str(one.name),
            "customers": figure(one.customers),
            "share": percent(one.share),
            "revenue_share": "" if one.revenue_share is None else percent(one.revenue_share),
            "recency": "" if one.typical.recency is None else figure(round(one.typical.recency)),
            "orders": figure(round(one.typical.frequency)),
            "monetary": money(one.typical.monetary),
        }
        for one in facts.ranked
    ]
    _table(say("plan.who"), rows, 1, terminal)
    terminal.line(say("plan.typical"), "dim")


def _show_differences(facts: PlanFacts, terminal: Terminal) -> None:
    lines = []
    for segment, found in facts.highlights:
        text = say("plan.buys_alike" if found.judged else "plan.too_small")
        for one in (found.products + found.rules)[:1]:
            text = say(
                "plan.pairs_more" if one.antecedent else "plan.buys_more",
                bought=one.antecedent,
                product=one.consequent,
                here=percent(one.confidence),
                elsewhere=percent(one.elsewhere),
            )
        lines.append(f"{segment.name}: {text}")
    _answer(say("plan.apart"), lines or [facts.why_unanswered], terminal)


def _show_together(facts: PlanFacts, terminal: Terminal) -> None:
    if facts.together is None:
        _answer(say("plan.together"), [say("plan.not_on_dask")], terminal)
        return
    _answer(
        say("plan.together"), [say("plan.past" if facts.bundles else "plan.no_bundles")], terminal
    )
    bundles = [
        {
            "bundle": one.family.title,
            "sold": money(one.value),
            "orders": figure(one.baskets),
            "trend": trend_mark(one.trend),
        }
        for one in facts.bundles[:_SHOWN]
    ]
    links = [
        {
            "bought": one.antecedent.title,
            "offer": one.consequent.title,
            "extra": money(one.value),
            "orders": figure(one.count),
            "trend": trend_mark(one.trend),
        }
        for one in facts.cross_sells[:_SHOWN]
    ]
    if bundles:
        _table(say("plan.bundles"), bundles, 1, terminal)
    if links:
        _table(say("plan.cross_sells"), links, 2, terminal)
    else:
        terminal.line(say("plan.no_cross_sells"), "dim")
