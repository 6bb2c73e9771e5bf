"""Rules as plain text that fits a screen, for `print`."""

import re
import textwrap
from itertools import zip_longest

from bateia.facts.baskets.rule_figures import figures_of
from bateia.facts.baskets.rules import RuleFacts
from bateia.models.offers import RuleRow
from bateia.text import number, say
from bateia.text.figures import figure, items_text, percent
from bateia.text.screens import printable

# These are display limits.
_RULES = 10
_LINES = 20
_WIDTH = 80
_LINES_A_SIDE = 6
_GAP = "  "


def printed(facts: RuleFacts) -> str:
    """Give the headline, and under it the first rules with their count, confidence and lift."""
    rows = first_rules(facts)
    if not rows:
        return facts.headline
    widths = _widths(rows)
    lines, shown = _lines(rows[0], widths), 0
    for row in rows[1:]:
        own = _lines(row, widths)
        if len(lines) + len(own) > _LINES:
            break
        lines, shown = lines + own, shown + 1
    if facts.count > shown:
        lines.append(say("choosing.more", count=facts.count - shown))
    return "\n".join([facts.headline, *lines])


def first_rules(facts: RuleFacts) -> list[list[str]]:
    """Word the first rules as rows of cells, under a row of headings. No rules give no rows."""
    rules = facts.rows(slice(_RULES))
    if not rules:
        return []
    keys = ["heading.if", "heading.then", "heading.baskets", "heading.confidence", "heading.lift"]
    rows = [[*map(facts.say, keys)], *map(_cells, rules)]
    if facts.is_table:
        bases = [percent(figures_of(rule).overall) for rule in rules]
        rows = _beside(rows, [say("table_words.overall"), *bases])
    if "value" in rules[0]:
        rows = _beside(
            rows,
            [say("evidence_heading.value").lower(), *(figure(rule["value"]) for rule in rules)],
        )
    return rows


def _beside(rows: list[list[str]], column: list[str]) -> list[list[str]]:
    return [[*row, cell] for row, cell in zip(rows, column, strict=True)]


def _cells(rule: RuleRow) -> list[str]:
    sides = [items_text(rule[side]) for side in ("antecedent", "consequent")]
    return [
        *map(printable, sides),
        figure(rule["count"]),
        percent(rule["confidence"]),
        number(rule["lift"], ",.2f"),
    ]


def _widths(rows: list[list[str]]) -> list[int]:
    """Give the figures the room that they need, and share the rest between the two sides."""
    left, right, *figures = (max(map(len, column)) for column in zip(*rows, strict=True))
    room = _WIDTH - sum(figures) - len(_GAP) * (len(figures) + 1)
    right = min(right, max(room // 2, room - left))
    return [min(left, room - right), right, *figures]


def _lines(row: list[str], widths: list[int]) -> list[str]:
    """Lay out one rule. Long names are wrapped, since variants often differ only at the end."""
    sides = [_wrapped(side, width) for side, width in zip(row[:2], widths, strict=False)]
    figures = _GAP.join(cell.rjust(width) for cell, width in zip(row[2:], widths[2:], strict=True))
    return [
        _GAP.join([left.ljust(widths[0]), right.ljust(widths[1]), rest]).rstrip()
        for left, right, rest in zip_longest(*sides, [figures], fillvalue="")
    ]


def _wrapped(side: str, width: int) -> list[str]:
    """Keep a side on one line if it fits, and else start a line for each item."""
    # A `column=value` that is too long breaks at its sign, not in the middle of a number.
    side = " ".join(word.replace("=", "= ", len(word) > width) for word in side.split())
    parts = [side] if len(side) <= width else re.split(r" (?=\+ )", side)
    lines = [line for part in parts for line in textwrap.wrap(part, width, break_on_hyphens=False)]
    return lines if len(lines) <= _LINES_A_SIDE else [*lines[: _LINES_A_SIDE - 1], "..."]
