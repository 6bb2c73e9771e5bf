"""A segmentation in the terminal."""

from typing import Any

from bateia.cli.terminal import Terminal
from bateia.cli.views.figures import bar, figure, percent, shortened
from bateia.results.segmentation import Segmentation
from bateia.text import say

_FEATURES_SHOWN = 12
_GROUPS_SHOWN = 30


def show(found: Segmentation, terminal: Terminal) -> None:
    facts = found.to_dict()
    ranked = sorted(
        facts["importance"], key=lambda row: (-(row["importance"] or 0), -(row["impact"] or 0))
    )
    features = [row["feature"] for row in ranked if row["feature"] in facts["centers"][0]]
    shown = features[:_FEATURES_SHOWN]
    terminal.headline(found)
    terminal.line(facts["evidence"])
    if facts["borderline"]:
        terminal.line(say("cluster.borderline"))

    sizes = {
        say("heading.rows"): [figure(size) for size in facts["sizes"]],
        say("heading.share"): [percent(size / facts["rows"]) for size in facts["sizes"]],
    }
    _side_by_side(say("cluster.groups"), sizes, facts["centers"], shown, terminal)
    if facts["medoids"]:
        positions = {say("heading.position"): [str(row) for row in facts["medoids"]]}
        _side_by_side(say("cluster.medoids"), positions, facts["medoid_rows"], shown, terminal)
    if len(features) > 1 and found.k > 1:
        _importance(ranked[:_FEATURES_SHOWN], terminal)
    _choice(facts, terminal)
    if len(features) > _FEATURES_SHOWN or found.k > _GROUPS_SHOWN:
        terminal.line(say("cluster.more", features=len(features), k=found.k), "dim")


def _choice(facts: dict[str, Any], terminal: Terminal) -> None:
    terminal.line()
    terminal.line(
        say("cluster.fit", method=facts["method"], silhouette=facts["silhouette"]), "bold"
    )
    if interval := facts["silhouette_interval"]:
        terminal.line(say("cluster.interval", low=interval[0], high=interval[1]))
    if facts["reason"]:
        terminal.line(facts["reason"])
    if views := [
        say(f"cluster.{view}", **facts[view]) for view in ("coarser", "finer") if facts[view]
    ]:
        terminal.line(" ".join(views))
    rows = [
        (
            row["method"],
            f"{row['silhouette']:.2f}",
            figure(row["inertia"]),
            percent(row["smallest"]),
        )
        for row in facts["candidates"]
        if row["k"] == facts["k"]
    ]
    if len(rows) > 1 and facts["k"] > 1:
        headers = [
            say(f"heading.{name}") for name in ("method", "silhouette", "inertia", "smallest")
        ]
        terminal.table(say("cluster.compared", k=facts["k"]), headers, rows, "lrrr")
        terminal.line(say("cluster.compared_key"), "dim")


def _side_by_side(
    title: str,
    leading: dict[str, list[str]],
    groups: list[dict[str, Any]],
    features: list[str],
    terminal: Terminal,
) -> None:
    """A column a group, in as many tables as the screen's width needs."""
    columns = [
        [
            say("cluster.group", number=number),
            *(cells[number] for cells in leading.values()),
            *(shortened(figure(group[name]), 20) for name in features),
        ]
        for number, group in enumerate(groups[:_GROUPS_SHOWN])
    ]
    names = ["", *leading, *features]
    room = terminal.width - min(max(map(len, names)), terminal.width // 3)
    at_once = max(1, room // (2 + max(len(cell) for column in columns for cell in column)))
    for first in range(0, len(columns), at_once):
        part = columns[first : first + at_once]
        headers, *rows = zip(names, *part, strict=True)
        terminal.table(
            say("cluster.more_groups") if first else title,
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
