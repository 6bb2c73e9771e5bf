"""Linkage against SciPy's on a full matrix, and the names of families."""

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage

from bateia.association.orders.bundles.linkage import link_items
from bateia.association.orders.bundles.naming import FamilyNamer

CATALOGUE = ["Acme mug", "Acme pen", "Acme ink", "Acme hat", "Soap"]


@pytest.mark.parametrize("seed", range(10))
def test_sparse_linkage_matches_scipy(seed):
    random = np.random.default_rng(seed)
    left, right = np.triu_indices(40, 1)
    similarity = random.random(len(left)) * (random.random(len(left)) < 0.05 * (seed + 1))
    listed = similarity > 0
    ours = link_items(left[listed], right[listed], similarity[listed], 40, 0.3)
    theirs = fcluster(linkage(1 - similarity, "average"), 0.7, "distance")
    assert ((ours[:, None] == ours) == (theirs[:, None] == theirs)).all()


@pytest.mark.parametrize(
    ("family", "name"),
    [
        (["JUMBO BAG RED", "JUMBO STORAGE BAG", "JUMBO SHOPPER"], "JUMBO BAG"),
        (["Pão de queijo 1 kg", "Pão de queijo 500 g"], "Pão de queijo"),
        (["Descaler", "Decaf beans", "Espresso beans"], "Descaler"),
        (["Acme mug", "Acme pen"], "Acme mug"),
        (["MINI 50'S CRACKERS", "MINI RED CRACKERS"], "MINI CRACKERS"),
        (["17", "18"], "17"),
    ],
)
def test_a_family_goes_by_its_shared_words_or_its_best_seller(family, name):
    assert FamilyNamer(CATALOGUE).name(family) == name
