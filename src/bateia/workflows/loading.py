"""`bateia.load`: a saved model as the result that it was."""

from typing import Any

from bateia.results.baskets.recommender import restore_recommender
from bateia.results.baskets.rules import restore_rules
from bateia.results.segmentation import restore_segmentation
from bateia.results.speaking import takes_lang
from bateia.runtime.arguments import whole_number
from bateia.runtime.limits import Limits
from bateia.store.archive import opened_model
from bateia.tables.reading.files import FilePath

_RESTORERS = {
    "segmentation": restore_segmentation,
    "rules": restore_rules,
    "recommender": restore_recommender,
}


@takes_lang
def load(
    path: FilePath,
    *,
    threads: int | None = None,
    limits: Limits | None = None,
    lang: str | None = None,
) -> Any:
    """Open a model that `save` wrote, in this release or an earlier one. No code in it is run.

    Args:
        path: The model file.
        threads: How many threads its predictions may use. By default, one for each core.
        limits: The sizes past which the file, or later work with it, is refused.
        lang: The language of names, notes, errors and reports: "en" or "pt". By default,
            that of the environment variable `BATEIA_LANG`, or else English.

    Returns:
        The `Segmentation`, `Rules` or `Recommender`, without the rows that it was fitted on.

    Raises:
        InputError: If the file is missing, damaged, no model, or from a newer Bateia.
        LimitError: If it is larger than `limits.model_bytes`.

    Examples:
        >>> bateia.recommender("examples/bakery.csv").save("offers.bateia")
        >>> type(bateia.load("offers.bateia")).__name__
        'Recommender'
    """
    limits = limits or Limits()
    threads = None if threads is None else whole_number("threads", threads)
    with opened_model(path, limits) as (kind, state):
        return _RESTORERS[kind](state, threads, limits)
