"""New rows' groups in the terminal."""

from bateia.cli.terminal import Terminal
from bateia.cli.views.row_scores import show_counts, show_scores
from bateia.clustering.predictors import NO_GROUP
from bateia.facts.reasons import changes_in_words
from bateia.text import say
from bateia.text.figures import figure, percent
from bateia.workflows.scoring import Scoring


def show(scoring: Scoring, terminal: Terminal) -> None:
    """Print how many rows went to each group, and the first rows with their groups or reasons."""
    found, sizes = scoring.facts, scoring.counts[1:].tolist()
    total = int(scoring.counts.sum())
    terminal.headline(say("predict.headline", rows=sum(sizes), k=found.k))
    groups = list(zip(range(found.k), map(str, found.names), sizes, found.sizes, strict=True))
    if (ungrouped := int(scoring.counts[0])) or found.ungrouped:
        groups.append((NO_GROUP, say("cluster.no_group"), ungrouped, found.ungrouped))
    rows = [
        (group, name, figure(size), percent(size / total), percent(then / found.rows))
        for group, name, size, then in groups
    ]
    headers = [say(f"heading.{name}") for name in ("group", "who", "rows", "share", "when_fitted")]
    terminal.table(say("cluster.groups"), headers, rows, "rlrrr")
    if scoring.score_counts:
        show_counts(scoring.score_counts, found.k, terminal)
        show_scores(scoring.scores, terminal)
    if scoring.reasons:
        reasons = [
            (
                at,
                why.cluster,
                next(iter(why.contributions), ""),
                figure(why.runner_up),
                changes_in_words(why),
            )
            for at, why in enumerate(scoring.reasons)
        ]
        names = "position", "group", "mostly_for", "runner_up", "would_move"
        terminal.table(
            say("predict.first_rows"), [say(f"heading.{n}") for n in names], reasons, "rrlrl"
        )
    elif not scoring.score_counts:
        terminal.line()
        terminal.line(say("predict.first_labels", labels=" ".join(map(str, scoring.labels))))
    terminal.left_out(total - len(scoring.labels))
