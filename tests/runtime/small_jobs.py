"""Jobs that reach every algorithm, small enough to run with no compiler."""

from functools import partial

import numpy as np

import bateia
from bateia.association.mining.miners import MINERS
from bateia.clustering.methods import METHODS
from tests.clustering.tables import blobs


def baskets():
    """Item 1 follows item 0. The items fill one vector of lanes and part of the next."""
    generator = np.random.default_rng(0)
    held = generator.random((300, 40)) < np.geomspace(0.5, 0.03, 40)
    held[:, 1] = held[:, 0] & (generator.random(300) < 0.9)
    return [[f"item {item}" for item in np.flatnonzero(row)] for row in held]


def itemsets(**options):
    return bateia.itemsets(baskets(), min_count=15, **options).table.rows()


def rules(**options):
    return bateia.rules(baskets(), **options).table.rows()


def offers():
    model = bateia.recommender(baskets())
    return [(offer.item, offer.score) for offer in model.recommend(["item 0", "item 5"])]


def groups(**options):
    rows, _ = blobs(70, features=3, groups=3)
    found = bateia.cluster(rows, **options)
    return [found.labels.tolist(), found.predict(rows + 0.1).tolist(), found.silhouette]


TAXONOMY = {f"item {item}": f"shelf {item // 8}" for item in range(40)}
JOBS = {
    **{miner: partial(itemsets, algorithm=miner) for miner in MINERS if "max" not in miner},
    **{m: partial(itemsets, algorithm=m, kind="maximal") for m in MINERS if "max" in m},
    "closed": partial(itemsets, kind="closed"),
    "maximal": partial(itemsets, kind="maximal"),
    "tested rules": rules,
    "plain rules": partial(rules, min_count=20, min_confidence=0.6, max_consequent=None),
    "taxonomy": partial(rules, min_count=60, max_size=3, taxonomy=TAXONOMY, min_interest=1.1),
    "offers": offers,
    "groups": groups,
    **{
        method: partial(groups, k=3 if record.takes_k else "auto", method=method, restarts=2)
        for method, record in METHODS.items()
    },
}
