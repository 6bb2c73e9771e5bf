"""A segmentation in the terminal."""

from typing import Any

from bateia.cli.terminal import Terminal
from bateia.cli.views.explanations import show_importance, show_tree
from bateia.cli.views.figures import shortened
from bateia.results.segmentation import Segmentation
from bateia.tables.inference.dates import as_date
from bateia.text import say
from bateia.text.figures import figure, percent

_FEATURES_SHOWN = 12
_GROUPS_SHOWN = 30
_LEFT_OUT_SHOWN = 4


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

    _groups(facts, terminal)
    _medians(facts, shown, terminal)
    if facts["medoids"]:
        columns = [
            [say("cluster.group", number=group), str(at), *(figure(row[name]) for name in shown)]
            for group, (at, row) in enumerate(
                zip(facts["medoids"], facts["medoid_rows"], strict=True)
            )
        ]
        names = [say("heading.position"), *shown]
        _side_by_side(say("cluster.medoids"), names, columns[:_GROUPS_SHOWN], terminal)
    if len(features) > 1 and found.k > 1:
        show_importance(ranked[:_FEATURES_SHOWN], terminal)
    if found.k > 1:
        show_tree(facts["tree"], terminal)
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
            say("format.score", value=row["silhouette"]),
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


def _groups(facts: dict[str, Any], terminal: Terminal) -> None:
    rows = [
        (group["cluster"], name, figure(size), percent(size / facts["rows"]), group["reading"])
        for name, size, group in zip(
            facts["names"], facts["sizes"], facts["stability"], strict=True
        )
    ]
    headers = [say(f"heading.{name}") for name in ("group", "who", "rows", "share", "resampled")]
    terminal.table(say("cluster.groups"), headers, rows[:_GROUPS_SHOWN], "rlrrl")


def _medians(facts: dict[str, Any], features: list[str], terminal: Terminal) -> None:
    """A category column shows the one category that tells the groups apart best."""
    profiles = [row for row in facts["profiles"] if row["cluster"] < _GROUPS_SHOWN]
    telling = sorted(profiles, key=lambda row: -abs(row["effect"] or 0))
    left_out = list(dict.fromkeys(row["feature"] for row in telling if not row["used"]))
    names, lines = [], []
    for feature in features + left_out[:_LEFT_OUT_SHOWN]:
        rows = [row for row in profiles if row["feature"] == feature]
        category = max(rows, key=lambda row: row["effect"] or 0)["category"]
        rows = [row for row in rows if row["category"] == category]
        name = (
            feature if category is None else say("condition.equal", column=feature, value=category)
        )
        names.append(say("cluster.not_used", name=name) if feature in left_out else name)
        cells = [rows[0]["overall"], *(row["value"] for row in rows)]
        lines.append([_cell(cell, rows[0]) for cell in cells])
    headers = [say("cluster.group", number=group) for group in range(len(lines[0]) - 1)]
    columns = zip([say("heading.all"), *headers], *lines, strict=True)
    _side_by_side(say("cluster.medians"), names, list(map(list, columns)), terminal)


def _cell(value: float | None, profile: dict[str, Any]) -> str:
    if value is not None and profile["is_date"]:
        return str(as_date(value))
    return figure(value) if value is None or profile["category"] is None else percent(value)


def _side_by_side(
    title: str, names: list[str], columns: list[list[str]], terminal: Terminal
) -> None:
    """Columns under their headers, in as many tables as the screen's width needs."""
    names, columns = ["", *names], [[shortened(cell, 20) for cell in cells] for cells in columns]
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
