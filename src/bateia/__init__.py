"""Bateia: groups and association rules that explain themselves.

The names in `__all__` are public, with `bateia.metrics`, `bateia.estimators` and `bateia.compat`.
So is `inspect`, which `import *` leaves out, since it would hide Python's module of that name.
Each loads on first use, so that `import bateia` costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from bateia.errors import BateiaError, InputError, LimitError
from bateia.runtime import forks as _forks  # noqa: F401  (notes which process imported Bateia)

if TYPE_CHECKING:
    from bateia.models.groups import Why
    from bateia.models.offers import Recommendation
    from bateia.results.baskets.itemsets import Itemsets
    from bateia.results.baskets.recommender import Recommender
    from bateia.results.baskets.rules import Rules
    from bateia.results.baskets.trace import Trace
    from bateia.results.comparison import Comparison
    from bateia.results.explanation import Explanation
    from bateia.results.inspection import Inspection
    from bateia.results.kmeans_trace import KMeansTrace
    from bateia.results.rule_tree import RuleTree
    from bateia.results.sales import Sales
    from bateia.results.segmentation import Segmentation
    from bateia.runtime.limits import Limits
    from bateia.workflows.explaining import explain
    from bateia.workflows.groups import cluster
    from bateia.workflows.inspection import inspect as inspect
    from bateia.workflows.itemsets import itemsets
    from bateia.workflows.loading import load
    from bateia.workflows.reading import read
    from bateia.workflows.recommender import recommender
    from bateia.workflows.rules import rules
    from bateia.workflows.sales import sales

__version__ = "0.1.0"
__all__ = [
    "BateiaError",
    "Comparison",
    "Explanation",
    "InputError",
    "Inspection",
    "Itemsets",
    "KMeansTrace",
    "LimitError",
    "Limits",
    "Recommendation",
    "Recommender",
    "RuleTree",
    "Rules",
    "Sales",
    "Segmentation",
    "Trace",
    "Why",
    "cluster",
    "explain",
    "itemsets",
    "load",
    "read",
    "recommender",
    "rules",
    "sales",
]

_HOMES = {
    "Comparison": "results.comparison",
    "Explanation": "results.explanation",
    "Itemsets": "results.baskets.itemsets",
    "Inspection": "results.inspection",
    "KMeansTrace": "results.kmeans_trace",
    "Limits": "runtime.limits",
    "Recommendation": "models.offers",
    "Recommender": "results.baskets.recommender",
    "RuleTree": "results.rule_tree",
    "Rules": "results.baskets.rules",
    "Sales": "results.sales",
    "Segmentation": "results.segmentation",
    "Trace": "results.baskets.trace",
    "Why": "models.groups",
    "cluster": "workflows.groups",
    "explain": "workflows.explaining",
    "inspect": "workflows.inspection",
    "itemsets": "workflows.itemsets",
    "load": "workflows.loading",
    "read": "workflows.reading",
    "recommender": "workflows.recommender",
    "rules": "workflows.rules",
    "sales": "workflows.sales",
}

if not TYPE_CHECKING:

    def __getattr__(name):
        if name in ("metrics", "estimators", "compat"):
            return import_module(f"bateia.{name}")
        if name not in _HOMES:
            raise AttributeError(f"module 'bateia' has no attribute {name!r}")
        return getattr(import_module(f"bateia.{_HOMES[name]}"), name)

    def __dir__():
        return [*__all__, "compat", "estimators", "inspect", "metrics"]
