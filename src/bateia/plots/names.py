"""The groups' names, as a legend or as the rows of a plot."""

from bateia.drawing.colours import tint
from bateia.facts.groups import GroupFacts
from bateia.plots.charts import swatch
from bateia.plots.slide import Slide
from bateia.text import say
from bateia.text.figures import percent
from bateia.text.labels import ShortLabels

# Judgements: the names that a slide has room for, and the share of its width that they take.
MOST_NAMES = 40
NAMES_SHARE = 0.3


def short_forms(facts: GroupFacts) -> ShortLabels:
    """Shorten the columns and their values, so that a sentence about them keeps its own words."""
    texts = [step.column for step in facts.model.preparation.steps]
    for name in ("category", "answer"):
        texts += facts.profiles[name].drop_nulls().to_list()
    return ShortLabels(texts)


def group_labels(facts: GroupFacts, count: int) -> list[str]:
    """Give the number and name of so many groups."""
    short, names = short_forms(facts), enumerate(facts.names[:count])
    return [say("plot.group", number=group, name=short(name)) for group, name in names]


def name_rows(slide: Slide, facts: GroupFacts, places: list[float], rows: float = 0) -> float:
    """Name the first groups at these heights, as if there were so many `rows`. Give the font."""
    font, lines = slide.row_text(rows or len(places))
    names = slide.all_fitted(group_labels(facts, len(places)), NAMES_SHARE, lines, font)
    slide.ticks(slide.ax.yaxis, list(zip(places, names, strict=True)), font)
    return font


def name_colours(slide: Slide, facts: GroupFacts, grey: str) -> list[str]:
    """Add a legend of the groups, and of what `grey` means. Give a note if some are left out."""
    labels = group_labels(facts, MOST_NAMES)
    font, lines = slide.row_text(1.15 * (len(labels) + bool(grey)))
    font = min(font, 0.92 * slide.font)
    names = slide.all_fitted(labels, NAMES_SHARE - 0.04, lines, font)
    texts = {at: f"{name} ({percent(facts.shares[at])})" for at, name in enumerate(names)}
    texts |= {-1: grey} if grey else {}
    slide.legend([(swatch(tint(at), size=0.75 * font), text) for at, text in texts.items()], font)
    return groups_left_out(facts, len(labels), "plot.first_named")


def groups_left_out(facts: GroupFacts, shown: int, key: str = "plot.first_groups") -> list[str]:
    """Give a note if there are more groups than are shown."""
    return [say(key, shown=shown, k=facts.k)] if shown < facts.k else []
