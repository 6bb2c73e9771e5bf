"""Boosted trees that give each candidate its chance of being in the next order."""

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from threadpoolctl import ThreadpoolController  # type: ignore[import-untyped]

from bateia.runtime.arrays import Flags, Floats

# Set on cuts inside the training period of Online Retail, and on a synthetic grocery shop.
_TREES = {
    "max_iter": 50,
    "learning_rate": 0.13,
    "max_leaf_nodes": 16,
    "min_samples_leaf": 60,
    "l2_regularization": 10.0,
    "max_features": 0.4,
    "max_bins": 63,
}


class Ranker:
    """Fits and scores on one thread, so that sums round alike everywhere and a fork is safe."""

    def __init__(self, features: Floats, bought: Flags, seed: int) -> None:
        self._pools = ThreadpoolController().select(user_api="openmp")
        self._trees = HistGradientBoostingClassifier(
            **_TREES, early_stopping=False, random_state=seed % 2**32
        )
        with self._pools.limit(limits=1):
            self._trees.fit(features, bought)

    def chances(self, features: Floats) -> Floats:
        """Score candidates. Misses were thinned out for the fit, so only the order counts."""
        with self._pools.limit(limits=1):
            return np.asarray(self._trees.predict_proba(features)[:, 1])
