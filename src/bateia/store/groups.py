"""What is kept of a segmentation, and its checks. No row is kept but those that predict."""

from dataclasses import fields, replace
from typing import Any

import numpy as np

from bateia.clustering.mixture.predictor import covariance_of
from bateia.clustering.predictors import Nearest
from bateia.facts.groups import FitFacts, GroupFacts
from bateia.models.groups import GroupModel
from bateia.runtime.limits import Limits
from bateia.store.codec import require
from bateia.store.migrations import migrated_step


def state_of_groups(groups: GroupFacts, fit: FitFacts, **more: Any) -> dict[str, Any]:
    """Give what a model file holds: the model, and in one map the facts and `more`."""
    model = groups.model
    figures = {
        field.name: getattr(facts, field.name) for facts in (groups, fit) for field in fields(facts)
    }
    del figures["model"], figures["covariance"]
    figures["profiles"] = groups.profiles, figures.pop("explained")
    return {
        "preparation": model.preparation,
        "predictor": model.predictor,
        "landmarks": model.landmarks,
        "dash": model.dash,
        "figures": figures | more | {"reach": model.radii},
    }


def groups_of_state(
    state: dict[str, Any], threads: int | None, limits: Limits
) -> tuple[GroupFacts, FitFacts]:
    """Check and rebuild what `state_of_groups` gave."""
    preparation, figures = state["preparation"], state["figures"]
    width = preparation.width
    k = len(figures["sizes"])
    radii = figures["reach"]
    require(width > 0 and isinstance(state["landmarks"], Nearest))
    require(state["predictor"].is_valid(width, k) and state["landmarks"].is_valid(width, k))
    require(radii.means.shape == (k, width) and radii.radii.shape == (k,))
    if (reference := figures.get("reference")) is not None:
        pairs = zip(reference, preparation.features, strict=True)
        require(all(column.fits(feature) for column, feature in pairs))
    require((basis := figures.get("score_basis")) is None or basis.is_valid(preparation, k))
    model = GroupModel(
        preparation=replace(preparation, steps=list(map(migrated_step, preparation.steps))),
        predictor=state["predictor"],
        landmarks=state["landmarks"],
        units=np.ones(width),
        radii=radii,
        dash=state["dash"],
        limits=limits,
        threads=threads,
    )
    profiles, explained = figures["profiles"]
    known = {
        "linkage": None,
        "reference": None,
        "score_basis": None,
        "outcomes": None,
        "agreement": None,
        "close_call": False,
        "all_apart": True,
        "shares": [size / figures["rows"] for size in figures["sizes"]],
        **figures,
        "model": model,
        "covariance": covariance_of(model.predictor),
        "profiles": profiles,
        "explained": explained,
    }

    def parts(kind: type) -> dict[str, Any]:
        return {field.name: known[field.name] for field in fields(kind) if field.name in known}

    return GroupFacts(**parts(GroupFacts)), FitFacts(**parts(FitFacts))
