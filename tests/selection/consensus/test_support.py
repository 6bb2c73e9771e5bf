"""The support for a grouping that took no part in the vote."""

import numpy as np

from bateia.clustering.quality.agreement import adjusted_rand, adjusted_rand_with_each


def test_agreement_with_many_groupings_is_that_with_each():
    random = np.random.default_rng(0)
    groupings = np.stack([random.integers(k, size=40, dtype=np.int32) for k in (1, 2, 5, 30)])
    for labels in groupings:
        expected = [adjusted_rand(labels, other) for other in groupings]
        assert adjusted_rand_with_each(labels, groupings) == expected
