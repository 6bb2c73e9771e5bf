"""The plots of groups that a saved model can draw too: profiles, importance and outcomes."""

from collections.abc import Sequence
from typing import Any

from matplotlib.patheffects import withStroke

from bateia.drawing.chart import Axis, plainly, round_percent
from bateia.drawing.colours import BAR, GRID, HEAT, INK, SOFT, STYLES, heat_step, tint
from bateia.explanation.stability import RESAMPLED_ROWS
from bateia.facts.groups import GroupFacts
from bateia.facts.outcomes.summary import OutcomeFacts
from bateia.facts.profiles import Trait, chosen_traits, line_texts
from bateia.plots.charts import GUIDE
from bateia.plots.grids import Tile, paint_grid
from bateia.plots.names import (
    MOST_NAMES,
    NAMES_SHARE,
    group_labels,
    groups_left_out,
    name_rows,
    short_forms,
)
from bateia.plots.slide import Slide
from bateia.text import say
from bateia.text.figures import percent
from bateia.text.labels import ShortLabels

# Judgements of what a slide has room for. With more groups than fit across, they go down.
_GROUPS_ACROSS, _GROUPS_DOWN = 6, 20
_MANY_TRAITS, _FEW_TRAITS, _LONG_NAME = 10, 7, 70
_BARS = 12

# The white edge shows an interval on the darkest bars.
_WHISKER: dict[str, Any] = {
    "color": INK,
    "marker": "|",
    "linewidth": 1.5,
    "path_effects": [withStroke(linewidth=3, foreground="white")],
}


def paint_profiles(slide: Slide, facts: GroupFacts) -> None:
    """Paint each group's figures beside those of all rows."""
    is_across, groups = facts.k <= _GROUPS_ACROSS, range(min(facts.k, _GROUPS_DOWN))
    names = [say("plot.all_rows"), *group_labels(facts, len(groups))]
    is_roomy = is_across and max(map(len, names)) < _LONG_NAME
    most = _MANY_TRAITS if is_roomy else _FEW_TRAITS
    used = sum(trait.first.used for trait in facts.traits)
    traits = chosen_traits(facts.traits, most, max(0, most - used))
    short = short_forms(facts)
    tiles = [_tiles(trait, short)[: len(groups) + 1] for trait in traits]
    lines = [short(trait.name) for trait in traits]
    if is_across:
        paint_grid(slide, tiles, lines, names)
        slide.axis_titles(say("heading.group"), say("heading.column"))
    else:
        paint_grid(slide, list(zip(*tiles, strict=True)), names, lines)
        slide.axis_titles(say("heading.column"), say("heading.group"))
    slide.title(say("profiles.title"))
    notes = [say("plot.profiles_colours"), *groups_left_out(facts, len(groups))]
    if len(traits) < len(facts.traits):
        notes.append(say("plot.first_traits", shown=len(traits), all=len(facts.traits)))
    slide.caption(say("plot.profiles_how"), notes)


def paint_importance(slide: Slide, facts: GroupFacts) -> None:
    """Paint how much the groups change without each column, against the noise floor."""
    ranked = facts.ranked[:_BARS]
    values = [row.importance or 0 for row in ranked]
    texts = [
        f"{say('format.score', value=value)} · {facts.readings[row.feature]}"
        for row, value in zip(ranked, values, strict=True)
    ]
    colours = [BAR if row.matters else STYLES["weak"][0] for row in ranked]
    _bars(slide, values, colours, Axis.over(say("plot.importance_axis"), [0, 1, *values]))
    font = _name_columns(slide, [row.feature for row in ranked])
    _figures_beside(slide, texts, font)
    slide.ax.axvline(ranked[0].noise, **GUIDE)
    slide.title(say("drivers.title"))
    notes = [say("plot.noise", noise=ranked[0].noise), *_columns_left_out(len(facts.ranked))]
    notes += [say("explain.resampled", sample=RESAMPLED_ROWS)] * (facts.rows > RESAMPLED_ROWS)
    slide.caption(say("plot.importance_how"), notes)


def paint_explained(slide: Slide, facts: GroupFacts) -> None:
    """Paint the share of each column's variance between groups, where importance is not known."""
    ranked = sorted(facts.explained.items(), key=lambda pair: -pair[1])[:_BARS]
    shares = [share for _, share in ranked]
    axis = Axis.over(say("plot.explained_axis"), [0, 1], round_percent)
    _bars(slide, shares, [BAR] * len(shares), axis)
    font = _name_columns(slide, [name for name, _ in ranked])
    _figures_beside(slide, list(map(percent, shares)), font)
    slide.title(say("plot.explained"))
    slide.caption("", [say("plot.explained_how"), *_columns_left_out(len(facts.explained))])


def paint_outcomes(slide: Slide, facts: GroupFacts, outcomes: OutcomeFacts) -> None:
    """Paint the first outcome's rate or mean in each group, with its interval."""
    line, *others = outcomes.lines
    cells, overall = line.cells[:MOST_NAMES], line.first.overall or 0
    values = [cell.value or 0 for cell in cells]
    ends = [end or 0 for cell in cells for end in (cell.low, cell.high)]
    show = round_percent if line.is_rate else plainly
    axis = Axis.over(line.name, [0, overall, *values, *ends], show)
    _bars(slide, values, [STYLES[tint(cell.cluster)][0] for cell in cells], axis)
    for row, cell in enumerate(cells):
        if cell.low is not None and cell.high is not None:
            slide.ax.plot([cell.low, cell.high], [row, row], **_WHISKER)
    slide.ax.axvline(overall, **GUIDE)
    font = name_rows(slide, facts, list(range(len(cells))))
    _figures_beside(slide, [f"{line.text(c.value)}  ({line.interval(c)})" for c in cells], font)
    name = ShortLabels([line.first.column, line.first.category or ""])(line.name)
    slide.axis_titles(name, say("heading.group"))
    slide.title(say("plot.outcomes", name=name), share=0.68)
    how = say("plot.outcomes_how", overall=line.text(line.first.overall))
    notes = [how, *groups_left_out(facts, len(cells))]
    notes += [say("plot.ungrouped", rows=facts.ungrouped)] * bool(facts.ungrouped)
    notes += [say("plot.other_outcomes", count=len(others))] * bool(others)
    slide.caption("", notes)


def _tiles(trait: Trait, short: ShortLabels) -> list[Tile]:
    """Give the tile of all rows, and then each group's."""
    overall, *texts = map(short, line_texts(trait.cells))
    colours = (HEAT[heat_step(cell.effect)] for cell in trait.cells)
    return [Tile(overall, ("#fff", SOFT)), *map(Tile, texts, colours)]


def _bars(slide: Slide, values: Sequence[float], colours: Sequence[str], axis: Axis) -> None:
    """Paint bars from the top down. A few of them do not swell to fill the height."""
    ax, spare = slide.ax, max(0, 3 - len(values)) / 2
    ax.barh(range(len(values)), values, height=0.62, color=colours)
    slide.ticks(ax.xaxis, axis.ticks)
    ax.set_xlim(axis.start if min(values) < 0 else 0, axis.end)
    ax.set_ylim(len(values) - 0.5 + spare, -0.5 - spare)
    ax.grid(True, axis="x", color=GRID, linewidth=1)
    slide.axis_titles(axis.title, say("heading.column"))


def _name_columns(slide: Slide, names: Sequence[str]) -> float:
    """Name the bars, and give the font that they have room for."""
    font, lines = slide.row_text(len(names))
    if max(map(len, names)) > slide.letters(NAMES_SHARE, font):
        font, lines = 0.85 * font, max(2, lines)
    texts = slide.all_fitted(names, NAMES_SHARE, lines, font)
    slide.ticks(slide.ax.yaxis, list(enumerate(texts)), font)
    return font


def _figures_beside(slide: Slide, texts: Sequence[str], font: float) -> None:
    """Write each bar's figure to the right of the axes, where no line crosses it."""
    for row, text in enumerate(texts):
        text = slide.fitted(text, 0.27, slide.row_text(len(texts))[1], 0.9 * font)
        place = slide.ax.get_yaxis_transform()
        slide.write(1, row, text, shift=6, xycoords=place, fontsize=0.9 * font)


def _columns_left_out(count: int) -> list[str]:
    return [say("plot.first_columns", shown=_BARS, all=count)] if count > _BARS else []
