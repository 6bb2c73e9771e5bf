import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot

import bateia

matplotlib.use("agg")


@pytest.fixture(autouse=True)
def _close_figures():
    pyplot.close("all")  # the manual's examples leave theirs open
    yield
    pyplot.close("all")


@pytest.fixture(scope="package")
def table():
    random = np.random.default_rng(0)
    group = np.repeat([0, 1, 2], [30, 20, 10])
    return {
        "income ($) net of $tax^": 100 + 40 * group + random.normal(size=60),
        "age": 20 + 15 * (group == 1) + random.normal(size=60),
        "left": np.where(np.arange(60) % 5 < group + 1, "yes", "no"),
    }


@pytest.fixture(scope="package")
def found(table):
    fitted = bateia.cluster(table, k=3, method="kmeans", outcome="left", scale="standard")
    return fitted.rename({0: "_Regulars", 1: "$5 to $\\nine"})
