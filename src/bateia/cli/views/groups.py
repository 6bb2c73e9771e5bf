"""A segmentation in the terminal."""

from typing import Any

from bateia.cli.terminal import Terminal
from bateia.cli.views.figures import bar, figure, percent, shortened
from bateia.results.segmentation import Segmentation
from bateia.text import say

_FEATURES_SHOWN = 12
_GROUPS_SHOWN = 30
# Kaufman and Rousseeuw's reading of the mean silhouette.
_SEPARATION = ((0.7, "strong"), (0.5, "fair"), (0.25, "weak"), (-2, "none"))


def show(found: Segmentation, terminal: Terminal) -> None:
    facts = found.to_dict()
    ranked = sorted(
        facts["importance"], key=lambda row: (-(row["importance"] or 0), -(row["impact"] or 0))
    )
    terminal.headline(found)
    if found.k > 1:
        word = next(word for floor, word in _SEPARATION if found.silhouette > floor)
        terminal.line(say(f"separation.{word}"))
    if interval := found.silhouette_interval:
        terminal.line(say("cluster.interval", low=interval[0], high=interval[1]))
    if len(tried := facts["candidates"]) > 1:
        scores = [
            say("cluster.score", k=row["k"], silhouette=row["silhouette"])
            for row in sorted(tried, key=lambda row: -row["silhouette"])
            if row["k"] != found.k
        ]
        terminal.line(
            say("cluster.chosen", first=tried[0]["k"], last=tried[-1]["k"], others=scores[:3])
        )
    features = [row["feature"] for row in ranked if row["feature"] in facts["centers"][0]]
    _groups(facts, features[:_FEATURES_SHOWN], terminal)
    if len(features) > 1 and found.k > 1:
        _importance(ranked[:_FEATURES_SHOWN], terminal)
    if len(features) > _FEATURES_SHOWN or found.k > _GROUPS_SHOWN:
        terminal.line(say("cluster.more", features=len(features), k=found.k), "dim")


def _groups(facts: dict[str, Any], features: list[str], terminal: Terminal) -> None:
    """Groups side by side, in as many tables as the screen's width needs."""
    columns = [
        [
            say("cluster.group", number=number),
            figure(size),
            percent(size / facts["rows"]),
            *(shortened(figure(center[name]), 20) for name in features),
        ]
        for number, (size, center) in enumerate(
            zip(facts["sizes"][:_GROUPS_SHOWN], facts["centers"], strict=False)
        )
    ]
    names = ["", say("heading.rows"), say("heading.share"), *features]
    room = terminal.width - min(max(map(len, names)), terminal.width // 3)
    at_once = max(1, room // (2 + max(len(cell) for column in columns for cell in column)))
    for first in range(0, len(columns), at_once):
        part = columns[first : first + at_once]
        headers, *rows = zip(names, *part, strict=True)
        terminal.table(
            say("cluster.more_groups" if first else "cluster.groups"),
            headers,
            rows,
            "l" + "r" * len(part),
        )


def _importance(ranked: list[dict[str, Any]], terminal: Terminal) -> None:
    rows = []
    for row in ranked:
        impact = f"{row['impact']:+.3f}"
        if "impact_low" in row:
            impact += f" ± {row['impact_high'] - row['impact']:.3f}"
        rows.append((row["feature"], f"{row['importance']:.2f}", bar(row["importance"]), impact))
    headers = say("heading.feature"), say("heading.importance"), "", say("heading.impact")
    terminal.table(say("cluster.importance"), headers, rows, "lrbr")
    terminal.line(say("cluster.importance_key"), "dim")
