"""The plots of rules: all of them as dots, and the first as arrows or as a table."""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import pairwise

from matplotlib.artist import Artist
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch
from matplotlib.path import Path as Curve

from bateia.drawing.colours import HEAT, INK, LIFT_BANDS, STYLES, lift_style
from bateia.drawing.graph import MOST_ARROWS, Family, graph
from bateia.drawing.rule_scatter import MOST_DOTS, rule_scatter
from bateia.facts.baskets.rules import RuleFacts
from bateia.models.offers import RuleRow
from bateia.plots import NothingToPlot
from bateia.plots.charts import paint_chart, swatch
from bateia.plots.grids import Tile, paint_grid
from bateia.plots.slide import Painter, Slide
from bateia.text import Message, say
from bateia.text.figures import figure, item_text, items_text, percent
from bateia.text.labels import ShortLabels

# Judgements of what a slide has room for.
_NAMED_RULES = 5
_ITEMS_DOWN = 16
_SIDES_DOWN, _SIDES_ACROSS = 12, 8
_NAME_PIXELS = 260
_ITEM_LETTERS = 36


def painter_of_rules(kind: str, facts: RuleFacts) -> Painter:
    """Give what paints a kind of plot, or refuse if there is nothing to paint."""
    if not facts.count:
        raise NothingToPlot(Message("plot.no_rules"))
    if kind == "graph" and not graph(facts.rows(slice(1))).rules:
        raise NothingToPlot(Message("plot.long_rule"))
    painters = {"scatter": paint_scatter, "graph": paint_graph, "matrix": paint_matrix}
    return partial(painters[kind], facts=facts)


def paint_scatter(slide: Slide, facts: RuleFacts) -> None:
    """Paint the rules as dots, and name the first few."""
    chart = rule_scatter(facts, facts.is_table, numbered=_NAMED_RULES)
    paint_chart(slide, chart)
    font, first = 0.85 * slide.font, facts.rows(slice(_NAMED_RULES))
    entries = _lift_key(mark.style for mark in chart.marks)
    short = _short_forms(first)
    for pin in chart.pins:
        rule = first[int(pin.text) - 1]
        words = short(f"{items_text(rule['antecedent'])} → {items_text(rule['consequent'])}")
        sign = Line2D([], [], color=INK, marker=f"${pin.text}$", markersize=font, linewidth=0)
        sign.set_markeredgewidth(0.3)
        entries.append((sign, slide.fitted(words, 0.27, 3, font)))
    slide.legend(entries, font)
    slide.title(say("plot.scatter", count=facts.count))
    notes = [say("scatter.sampled", dots=MOST_DOTS, rules=facts.count)] * (facts.count > MOST_DOTS)
    slide.caption(f"{facts.say('scatter.how')} {say('plot.numbered')}", notes)


def paint_graph(slide: Slide, facts: RuleFacts) -> None:
    """Paint the first rules as arrows between items, which stand in columns."""
    found, ax = graph(facts.rows(slice(MOST_ARROWS))), slide.ax
    columns, step = _in_columns(found.families), found.width + _NAME_PIXELS
    rows = max(6, *(sum(len(one.items) + 0.5 for one in column) - 0.5 for column in columns))
    items = {item: item_text(item) for family in found.families for item in family.items}
    font, share = slide.row_text(rows)[0], 0.82 / len(columns) * _NAME_PIXELS / step
    if max(map(len, items.values())) > slide.letters(share, font):
        font = min(0.85 * font, slide.row_text(2 * rows)[0])
    names = dict(zip(items, slide.all_fitted(list(items.values()), share, 2, font), strict=True))
    for place, column in enumerate(columns):
        top = 0.0
        for family in column:
            for row, item in enumerate(family.items):
                middle = top + found.row * (row + 0.5)
                slide.write(place * step, middle, names[item], 5, fontsize=font)
            _paint_arrows(slide, family, place * step, top)
            top += found.row * (len(family.items) + 0.5)
    ax.set_xlim(-found.width, len(columns) * step - found.width)
    ax.set_ylim(found.row * rows, 0)
    ax.set(xticks=[], yticks=[])
    ax.spines[:].set_visible(False)
    arrows = (arrow for family in found.families for arrow in family.arrows)
    slide.legend(_lift_key(lift_style(arrow.rule["lift"]) for arrow in arrows), 0.85 * slide.font)
    slide.title(say("graph.title"), share=0.8)
    slide.caption(say("plot.graph_how"), _rules_left_out(found.rules, facts))


def paint_matrix(slide: Slide, facts: RuleFacts) -> None:
    """Paint a table of "if" sides by "then" sides, taken from the first rules."""
    ifs, thens, cells = list[str](), list[str](), dict[tuple[str, str], RuleRow]()
    for rule in facts.rows(slice(MOST_DOTS)):
        left, right = items_text(rule["antecedent"]), items_text(rule["consequent"])
        if len({*ifs, left}) <= _SIDES_DOWN and len({*thens, right}) <= _SIDES_ACROSS:
            ifs, thens = list(dict.fromkeys([*ifs, left])), list(dict.fromkeys([*thens, right]))
            cells[left, right] = rule
    tiles = [[_tile(cells.get((left, right))) for right in thens] for left in ifs]
    short = _short_forms(cells.values())
    paint_grid(slide, tiles, list(map(short, ifs)), list(map(short, thens)), share=0.54)
    slide.axis_titles(say("plot.then"), say("plot.if"))
    styles = (lift_style(rule["lift"]) for rule in cells.values())
    slide.legend(_lift_key(styles, "s"), 0.85 * slide.font)
    slide.title(say("plot.matrix"))
    notes = [say("plot.some_rules", shown=len(cells), all=facts.count)] * (len(cells) < facts.count)
    slide.caption(say("plot.matrix_how"), notes)


def _short_forms(rules: Iterable[RuleRow]) -> ShortLabels:
    items = (item for rule in rules for item in (*rule["antecedent"], *rule["consequent"]))
    return ShortLabels(map(item_text, items), _ITEM_LETTERS)


def _tile(rule: RuleRow | None) -> Tile:
    if rule is None:
        return Tile("", HEAT[0])
    return Tile(percent(rule["confidence"]), STYLES[lift_style(rule["lift"])])


def _lift_key(styles: Iterable[str], marker: str = "o") -> list[tuple[Artist, str]]:
    """List the bands of lift that are in use, the highest first."""
    edges, used = list(map(figure, LIFT_BANDS)), set(styles)
    bands = [
        say("scatter.under", high=edges[0]),
        *(say("scatter.between", low=low, high=high) for low, high in pairwise(edges)),
        say("scatter.over", low=edges[-1]),
    ]
    key: list[tuple[Artist, str]] = [
        (swatch(style, marker), say("plot.lift", band=band))
        for style, band in zip(map(lift_style, (0, *LIFT_BANDS)), bands, strict=True)
        if style in used
    ]
    return key[::-1]


def _in_columns(families: Sequence[Family]) -> list[list[Family]]:
    """Deal the families, the largest first, to the shortest of as few columns as hold them."""
    count = -(-sum(len(family.items) for family in families) // _ITEMS_DOWN)
    columns: list[list[Family]] = [[] for _ in range(max(count, min(2, len(families))))]
    for family in families:
        min(columns, key=lambda column: sum(len(one.items) + 0.5 for one in column)).append(family)
    return columns


def _paint_arrows(slide: Slide, family: Family, left: float, top: float) -> None:
    for arrow in family.arrows:
        points = [(left + x, top + y) for x, y in arrow.curve]
        points[-1] = left, points[-1][1]  # the head is part of the arrow here
        patch = FancyArrowPatch(
            path=Curve(points, [Curve.MOVETO, *[Curve.CURVE4] * 3]),
            arrowstyle="-|>",
            mutation_scale=1.2 * slide.font,
            color=STYLES[lift_style(arrow.rule["lift"])][0],
            linewidth=arrow.thickness,
            linestyle=(0, (3, 1.5)) if len(arrow.rule["antecedent"]) > 1 else "-",
            capstyle="butt",
        )
        slide.ax.add_patch(patch)


def _rules_left_out(shown: int, facts: RuleFacts) -> list[str]:
    return [say("plot.first_rules", shown=shown, all=facts.count)] if shown < facts.count else []
