"""What is said of the scores of many rows together."""

from typing import Any

from bateia.models.scores.oddness import VERY_ODD_DEVIATIONS
from bateia.models.scores.scorer import BETWEEN, ScoreCounts
from bateia.text import say
from bateia.text.figures import percent


def counts_as_json(counts: ScoreCounts) -> dict[str, Any]:
    return {
        "rows": counts.rows,
        "between_groups": counts.between,
        "very_odd": counts.odd.total(),
        "odd_columns": [{"column": name, "rows": rows} for name, rows in counts.odd.items()],
    }


def counts_in_words(counts: ScoreCounts, k: int) -> list[str]:
    """A sentence on the rows between groups, if there are several groups, and one on odd rows."""
    said = []
    if k > 1 and counts.between:
        share = percent(counts.between / counts.rows)
        figures = {"count": counts.between, "rows": counts.rows, "share": share, "least": BETWEEN}
        said.append(say("row_scores.between", **figures))
    elif k > 1:
        said.append(say("row_scores.none_between", rows=counts.rows, least=BETWEEN))
    if not counts.odd:
        return [*said, say("row_scores.none_odd")]
    columns = [say("common.counted", name=name, count=rows) for name, rows in counts.odd.items()]
    odd = counts.odd.total()
    return [*said, say("row_scores.odd", count=odd, far=VERY_ODD_DEVIATIONS, columns=columns)]
