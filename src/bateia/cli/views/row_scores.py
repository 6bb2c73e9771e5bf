"""The rows' scores in the terminal."""

import polars as pl

from bateia.cli.terminal import Terminal
from bateia.facts.groups import FitFacts
from bateia.facts.scores.counts import counts_in_words
from bateia.models.scores.scorer import ScoreCounts
from bateia.text import say
from bateia.text.figures import figure, percent


def show_counts(counts: ScoreCounts, k: int, terminal: Terminal) -> None:
    """Print how many rows sit between groups, and how many are very odd."""
    terminal.line()
    for sentence in counts_in_words(counts, k):
        terminal.line(sentence)


def show_fitted_counts(fit: FitFacts, k: int, terminal: Terminal) -> None:
    """Print the counts of the fitted rows, and how they were got."""
    if fit.score_counts and fit.score_basis:
        show_counts(fit.score_counts, k, terminal)
        terminal.line(" ".join(map(str, fit.score_basis.notes)), "dim")


def show_scores(scores: pl.DataFrame, terminal: Terminal) -> None:
    """Print the scores of the first rows."""
    rows = [
        (at, group, _share(chance), figure(runner_up), _share(oddness), column or "")
        for at, (group, _, chance, runner_up, oddness, column) in enumerate(scores.rows())
    ]
    headers = [
        say("heading.position"),
        say("heading.group"),
        say("row_scores.probability"),
        say("heading.runner_up"),
        say("row_scores.odder_than"),
        say("row_scores.odd_column"),
    ]
    terminal.table(say("predict.first_rows"), headers, rows, "rrrrrl")


def _share(share: float | None) -> str:
    return "" if share is None else percent(share)
