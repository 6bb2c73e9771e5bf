"""What is kept of a segmentation."""

from importlib.util import find_spec
from typing import Any

import numpy as np

from bateia.clustering.hierarchy.trees import Tree
from bateia.clustering.metric import METRICS
from bateia.clustering.predictors import Descent, Nearest
from bateia.results.model import Model
from bateia.results.segmentation import Segmentation
from bateia.runtime.limits import Limits
from bateia.store.codec import are_within, require

# By name in the file, the attribute that holds each figure.
_ALWAYS = {name: name for name in ("silhouette", "silhouette_interval", "inertia", "verdict")} | {
    name: f"_{name}"
    for name in (
        *("command", "as_pandas", "rows", "sizes", "method", "reason", "evidence", "names"),
        *("centers", "profiles", "medoids", "medoid_rows", "reach", "fit_notes", "own_notes"),
    )
}
_IF_COMPUTED = {
    name: f"_{name}"
    for name in ("importance", "stability", "rule_set", "candidates", "alternatives", "linkage")
}


def state_of(found: Segmentation) -> dict[str, Any]:
    model, known = found._model, dict(_ALWAYS)
    known |= {name: held for name, held in _IF_COMPUTED.items() if held in vars(found)}
    if found._has_rows and isinstance(found._fitted.choice.partition.hierarchy, Tree | None):
        known["linkage"] = _IF_COMPUTED["linkage"]  # it costs nothing
    return {
        "preparation": model.preparation,
        "predictor": model.predictor,
        "landmarks": model.landmarks,
        "dash": model.dash,
        "figures": {name: getattr(found, held) for name, held in known.items()},
    }


def restore(state: dict[str, Any], threads: int | None, limits: Limits) -> Segmentation:
    preparation, figures = state["preparation"], state["figures"]
    width, k = sum(feature.width for feature in preparation.features), len(figures["sizes"])
    require(figures.keys() >= _ALWAYS.keys() and width > 0)
    require(isinstance(state["landmarks"], Nearest))
    for predictor in (state["predictor"], state["landmarks"]):
        _check(predictor, width, k)
    require((figures["reach"].means.shape, figures["reach"].radii.shape) == ((k, width), (k,)))

    found, attributes = Segmentation.__new__(Segmentation), _ALWAYS | _IF_COMPUTED
    vars(found).update({attributes[name]: value for name, value in figures.items()})
    placing = state["predictor"], state["landmarks"], np.ones(width), state["dash"]
    found._model = Model(preparation, *placing, limits, threads)
    found._as_pandas = found._as_pandas and find_spec("pandas") is not None
    found.to_dict()  # a fault shows now, not in the middle of later work
    return found


def _check(predictor: Nearest | Descent, width: int, k: int) -> None:
    require(are_within(predictor.labels, k) and len(np.unique(predictor.labels)) == k)
    if isinstance(predictor, Nearest):
        points = predictor.points
        require(points.shape == (len(predictor.labels), width) and predictor.metric.name in METRICS)
    else:
        points = predictor.centers
        require(points.shape == (k - 1, 2, width) and predictor.parents.shape == (k - 1,))
    require(np.isfinite(points).all())
