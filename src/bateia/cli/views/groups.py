"""A segmentation in the terminal."""

from collections.abc import Callable
from typing import Any

import polars as pl

from bateia.cli.terminal import Terminal
from bateia.cli.views.explanations import show_importance, show_tree
from bateia.cli.views.figures import bar, fitted_cells
from bateia.cli.views.outcomes import show_outcomes, show_separation
from bateia.clustering.predictors import NO_GROUP
from bateia.facts.groups import FitFacts, GroupFacts
from bateia.facts.profiles import Trait, chosen_traits, line_texts
from bateia.results.existing import facts_of_existing
from bateia.results.explanation import Explanation
from bateia.results.segmentation import Segmentation, facts_of, headline_of
from bateia.tables.orders.columns import OrderLinesNote
from bateia.text import say
from bateia.text.figures import figure, figures, percent

# Judgements of what fits a screen.
_FEATURES_SHOWN = 12
_GROUPS_SHOWN = 30
_LEFT_OUT_SHOWN = 4
_CELL_WIDTH = 26


def show(found: Segmentation, terminal: Terminal) -> None:
    """Print the verdict, the groups, what sets them apart, and how they were chosen."""
    facts, fit = facts_of(found, in_full=True)
    features = [row.feature for row in facts.ranked if row.feature in facts.explained]
    features = features or sorted(facts.explained, key=lambda name: -facts.explained[name])
    shown = features[:_FEATURES_SHOWN]
    finding, is_borderline = fit.evidence
    for note in facts.fit_notes:
        if isinstance(note, OrderLinesNote):
            terminal.line(note, "bold yellow")
            terminal.line()
    terminal.headline(headline_of(found, facts))
    terminal.line(f"{finding} {facts.resampling}".strip())
    if is_borderline:
        terminal.line(say("cluster.borderline"))

    show_outcomes(facts, _GROUPS_SHOWN, terminal)
    _groups(facts, terminal)
    if fit.lineage:
        for sentence in (fit.lineage.summary, *fit.lineage.news):
            terminal.line(str(sentence))
    traits = _traits_shown(facts)
    _profiles(traits, terminal)
    if fit.medoids is not None and fit.medoid_rows is not None:
        _medoids(fit.medoids.tolist(), fit.medoid_rows.select(shown), terminal)
    if facts.weighs_features:
        show_importance(facts, _FEATURES_SHOWN, terminal)
    if facts.k > 1 and facts.rule_set:
        show_tree(facts.rule_set, facts.model.preparation, terminal)
    _choice(facts, fit, terminal)
    show_separation(facts, fit, terminal)
    is_cut = len({trait.first.feature for trait in traits if trait.first.used}) < len(features)
    if is_cut or len(features) > _FEATURES_SHOWN or facts.k > _GROUPS_SHOWN:
        terminal.line(say("cluster.more", features=len(features), k=facts.k), "dim")


def show_existing(found: Explanation, terminal: Terminal) -> None:
    """Print all that can be said of existing segments without a refit."""
    facts = facts_of_existing(found)
    features = sorted(facts.explained, key=facts.explained.__getitem__, reverse=True)
    shown = {name: facts.explained[name] for name in features[:_FEATURES_SHOWN]}
    terminal.headline(found)
    terminal.line(say("existing.silhouette", silhouette=facts.silhouette))
    show_outcomes(facts, _GROUPS_SHOWN, terminal)
    _groups(facts, terminal)
    _profiles(_traits_shown(facts), terminal)
    rows = [(name, percent(share), bar(share)) for name, share in shown.items()]
    headers = [say("heading.feature"), say("heading.explained"), ""]
    terminal.table(say("existing.explained"), headers, rows, "lrb")
    terminal.line(say("existing.explained_key"), "dim")
    if facts.rule_set:
        show_tree(facts.rule_set, facts.model.preparation, terminal)
    if len(features) > _FEATURES_SHOWN or facts.k > _GROUPS_SHOWN:
        terminal.line(say("cluster.more", features=len(features), k=facts.k), "dim")


def _choice(facts: GroupFacts, fit: FitFacts, terminal: Terminal) -> None:
    """Print the method that was chosen, why, and how the others did at the same k."""
    terminal.line()
    terminal.line(say("cluster.fit", method=fit.method, silhouette=facts.silhouette), "bold")
    if fit.covariance_in_words:
        terminal.line(fit.covariance_in_words)
    if interval := facts.silhouette_interval:
        terminal.line(say("cluster.interval", low=interval[0], high=interval[1]))
    if fit.reason:
        terminal.line(str(fit.reason))
    for sentences in (fit.how_sure, fit.other_views):
        if sentences:
            terminal.line(" ".join(sentences))
    if len(rivals := fit.rivals(facts.k)) > 1 and facts.k > 1:
        _rivals(rivals, fit.was_voted, terminal)


def _rivals(rivals: list[dict[str, Any]], was_voted: bool, terminal: Terminal) -> None:
    """Print how the other methods did: each at its best k after a vote, or else at the same k."""

    def score(value: float) -> str:
        return say("format.score", value=value)

    cells: dict[str, Callable[[Any], str]] = {
        "method": str,
        **({"k": figure, "support": score} if was_voted else {}),
        "silhouette": score,
        **({} if was_voted else {"inertia": figure}),
        "smallest": percent,
    }
    rows = [[shown(row[name]) for name, shown in cells.items()] for row in rivals]
    headers = [say(f"heading.{name}") for name in cells]
    title = say("cluster.rivals") if was_voted else say("cluster.compared", k=rivals[0]["k"])
    terminal.table(title, headers, rows, "l" + "r" * (len(cells) - 1))
    terminal.line(say("cluster.rivals_key") if was_voted else say("cluster.compared_key"), "dim")


def _groups(facts: GroupFacts, terminal: Terminal) -> None:
    """Print each group's name, size and steadiness."""
    steadiness = list(map(str, facts.steadiness)) or [""] * facts.k
    groups = zip(facts.names, facts.sizes, steadiness, strict=True)
    rows = [
        (group, str(name), figure(size), percent(facts.shares[group]), word)
        for group, (name, size, word) in enumerate(groups)
    ]
    headers = [say(f"heading.{name}") for name in ("group", "who", "rows", "share", "resampled")]
    headers[-1] = headers[-1] if facts.stability else ""
    del rows[_GROUPS_SHOWN:]
    if size := facts.ungrouped:
        rows.append(
            (NO_GROUP, say("cluster.no_group"), figure(size), percent(1 - sum(facts.shares)), "")
        )
    terminal.table(say("cluster.groups"), headers, rows, "rlrrl")


def _traits_shown(facts: GroupFacts) -> list[Trait]:
    """Choose all that the names speak of, what else differs most, and some unused columns."""
    traits = [trait for trait in facts.traits if trait.first.used or trait.place == 0]
    named = min(sum(trait.is_named for trait in traits), 2 * _FEATURES_SHOWN)
    return chosen_traits(traits, max(named, _FEATURES_SHOWN), _LEFT_OUT_SHOWN)


def _profiles(traits: list[Trait], terminal: Terminal) -> None:
    """Set the groups' figures beside those of all rows."""
    names = [trait.name for trait in traits]
    lines = [line_texts(trait.cells)[: _GROUPS_SHOWN + 1] for trait in traits]
    columns = zip([say("heading.all"), *_headers(len(lines[0]) - 1)], *lines, strict=True)
    _side_by_side(say("cluster.medians"), names, list(map(list, columns)), terminal)
    if any(trait.first.summary == "mean" and trait.first.overall_answer for trait in traits):
        terminal.line(say("profile.answers_key"), "dim")


def _medoids(positions: list[int], rows: pl.DataFrame, terminal: Terminal) -> None:
    """Print the row that stands for each group."""
    lines = [
        figures(column.to_list()) if column.dtype.is_numeric() else list(map(figure, column))
        for column in rows
    ]
    columns = zip(_headers(len(positions)), map(str, positions), *lines, strict=True)
    names = [say("heading.position"), *rows.columns]
    _side_by_side(say("cluster.medoids"), names, list(map(list, columns))[:_GROUPS_SHOWN], terminal)


def _headers(groups: int) -> list[str]:
    return [say("cluster.group", number=group) for group in range(groups)]


def _side_by_side(
    title: str, names: list[str], columns: list[list[str]], terminal: Terminal
) -> None:
    """Print columns under their headers, in as many tables as the screen's width needs."""
    lines = [fitted_cells(line, _CELL_WIDTH) for line in zip(*columns, strict=True)]
    names, columns = ["", *names], [list(cells) for cells in zip(*lines, strict=True)]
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
