"""The plots that need the rows: the map, the silhouettes, the dendrogram and the elbow."""

from itertools import pairwise

from bateia.drawing.colours import PALETTE, SOFT
from bateia.drawing.dendrogram import Dendrogram
from bateia.drawing.maps import main_map
from bateia.drawing.scores import score_plot, silhouette_plot
from bateia.facts.groups import GroupFacts
from bateia.facts.pictures import Elbow, GroupMap, GroupTree
from bateia.plots.charts import paint_chart
from bateia.plots.names import MOST_NAMES, groups_left_out, name_colours, name_rows
from bateia.plots.slide import Slide
from bateia.runtime.arrays import Codes, Floats
from bateia.text import say
from bateia.text.figures import figure, percent

# Judgements: the share of the variance past which a map hides little, and the values of k that
# have room for their silhouettes.
_NEARLY_ALL = 0.9
_MOST_KS = 14


def paint_map(slide: Slide, facts: GroupFacts, found: GroupMap) -> None:
    """Paint the rows as dots, in the colours of their groups."""
    chart, dots = main_map(found), len(found.dots.labels)
    paint_chart(slide, chart)
    slide.title(say("plot.map", k=facts.k, rows=facts.rows))
    notes = []
    if shown := found.variance_shown:
        notes.append(say("map.shows", share=percent(shown)))
        notes += [say("map.hides")] * (shown < _NEARLY_ALL and facts.k > 1)
    notes += [say("map.sampled", dots=dots, rows=facts.rows)] * (dots < facts.rows)
    notes += [say("map.centres", shown=len(chart.pins), k=facts.k)] * (len(chart.pins) < facts.k)
    notes += [say("map.nudged")] * found.is_nudged
    notes += [say("map.colours", colours=len(PALETTE))] * (facts.k > len(PALETTE))
    is_uneven = {slide.ax.get_xscale(), slide.ax.get_yscale()} != {"linear"}
    notes += [say("plot.uneven")] * is_uneven
    grey = say("plot.no_group", share=percent(1 - sum(facts.shares))) if facts.ungrouped else ""
    slide.caption(say("map.how"), notes + name_colours(slide, facts, grey))


def paint_silhouettes(slide: Slide, facts: GroupFacts, values: Floats, labels: Codes) -> None:
    """Paint a band of silhouettes for each group."""
    chart = silhouette_plot(values, labels, facts.sizes[:MOST_NAMES], facts.silhouette)
    paint_chart(slide, chart)
    places = [at for at, _ in chart.y.ticks]
    nearest = min(below - above for above, below in pairwise(places))
    name_rows(slide, facts, places, chart.y.start / nearest)
    slide.title(say("fit.title"))
    grouped, measured = sum(facts.sizes), int((labels >= 0).sum())
    notes = [say("map.sampled", dots=measured, rows=grouped)] * (measured < grouped)
    notes += [say("plot.ungrouped", rows=facts.ungrouped)] * bool(facts.ungrouped)
    notes += groups_left_out(facts, len(places))
    slide.caption(say("fit.how", mean=facts.silhouette), notes)


def paint_dendrogram(slide: Slide, facts: GroupFacts, tree: GroupTree, top: Dendrogram) -> None:
    """Paint the top of a hierarchy."""
    paint_chart(slide, top.plot)
    slide.ticks(slide.ax.yaxis, top.plot.y.ticks, 0.9 * slide.row_text(top.branches)[0])
    slide.ax.tick_params(axis="y", pad=slide.font)
    slide.ax.spines["left"].set_visible(False)
    slide.title(say("plot.dendrogram", method=tree.method))
    leaves = len(tree.labels)
    notes = [say("dendrogram.second_opinion", method=tree.method, rows=leaves)] * (not tree.is_own)
    notes += [say("map.sampled", dots=leaves, rows=facts.rows)] * (
        tree.is_own and leaves < facts.rows
    )
    if facts.k > 1:
        notes.append(say("dendrogram.cut" if top.shows_cut else "dendrogram.cut_below", k=facts.k))
    notes += [say("dendrogram.tied")] * top.is_tied
    notes += [say("dendrogram.truncated", branches=top.branches)] * (top.branches < leaves)
    notes += [say("dendrogram.strays")] * (tree.least_group > 1)
    grey = say("plot.mixed") if facts.ungrouped else ""
    slide.caption(say("dendrogram.how"), notes + name_colours(slide, facts, grey))


def paint_elbow(slide: Slide, facts: GroupFacts, elbow: Elbow) -> None:
    """Paint the inertia at each k, with the silhouette above each point."""
    chart = score_plot(elbow.scores, "inertia", say("plot.inertia"), facts.k)
    paint_chart(slide, chart)
    notes = []
    if len(elbow.scores) <= _MOST_KS:
        slide.ticks(slide.ax.xaxis, [(tried["k"], figure(tried["k"])) for tried in elbow.scores])
        for tried in (one for one in elbow.scores if one["k"] > 1):
            text = say("format.score", value=tried["silhouette"]) + "\n"
            style = {"color": SOFT, "fontsize": 0.85 * slide.font, "va": "bottom"}
            slide.write(tried["k"], tried["inertia"], text, 3, **style)
        notes.append(say("plot.elbow_silhouettes"))
    low, high = slide.ax.get_ylim()
    slide.ax.set_ylim(low, high + 0.08 * (high - low))
    slide.title(say("plot.elbow", method=elbow.scores[0]["method"]), share=0.85)
    if elbow.rows is None:
        notes.append(say("plot.elbow_saved"))
    elif elbow.rows < facts.rows:
        notes.append(say("plot.elbow_sampled", sample=elbow.rows, rows=facts.rows))
    slide.caption(say("plot.elbow_how", k=facts.k), notes)
