"""The groups' names, as a legend or as the rows of a plot."""

from bateia.drawing.colours import tint
from bateia.facts.groups import GroupFacts
from bateia.plots.charts import swatch
from bateia.plots.slide import Slide
from bateia.text import say
from bateia.text.figures import percent

# Judgements: the names that a slide has room for, and the share of its width that they take.
MOST_NAMES = 40
NAMES_SHARE = 0.3


def called(facts: GroupFacts, group: int) -> str:
    """Give a group's number and name."""
    return say("plot.group", number=group, name=facts.names[group])


def name_rows(slide: Slide, facts: GroupFacts, places: list[float], rows: float = 0) -> float:
    """Name the first groups at these heights, as if there were so many `rows`. Give the font."""
    font, lines = slide.row_text(rows or len(places))
    names = (slide.fitted(called(facts, at), NAMES_SHARE, lines, font) for at in range(len(places)))
    slide.ticks(slide.ax.yaxis, list(zip(places, names, strict=True)), font)
    return font


def name_colours(slide: Slide, facts: GroupFacts) -> list[str]:
    """Add a legend of the groups and their shares. Give a note if some are left out."""
    groups = range(min(facts.k, MOST_NAMES))
    entries = [(tint(group), called(facts, group), facts.shares[group]) for group in groups]
    if facts.ungrouped:
        entries.append((tint(-1), say("plot.no_group"), 1 - sum(facts.shares)))
    font, lines = slide.row_text(1.15 * len(entries))
    font = min(font, 0.92 * slide.font)
    texts = [
        (style, f"{slide.fitted(name, NAMES_SHARE - 0.04, lines, font)} ({percent(share)})")
        for style, name, share in entries
    ]
    slide.legend([(swatch(style, size=0.75 * font), text) for style, text in texts], font)
    return groups_left_out(facts, len(groups), "plot.first_named")


def groups_left_out(facts: GroupFacts, shown: int, key: str = "plot.first_groups") -> list[str]:
    """Give a note if there are more groups than are shown."""
    return [say(key, shown=shown, k=facts.k)] if shown < facts.k else []
