"""In a forked child, a call answers or says to use spawn. It never hangs."""

import os
from textwrap import dedent

import pytest

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")

PREAMBLE = """
    import multiprocessing, sys

    def outcome(call):
        import bateia

        try:
            eval(call, globals() | {"bateia": bateia})
        except bateia.BateiaError as error:
            return "refused" if "spawn" in str(error) else repr(error)
        return "answered"

    def print_outcomes_in_a_child(calls):
        with multiprocessing.get_context("fork").Pool(1) as pool:
            print(*pool.map_async(outcome, calls).get(100))
"""

CALLS = {
    "bateia.cluster(rows)": "refused",
    "bateia.cluster(table_file)": "refused",
    "bateia.explain(rows, groups.labels)": "refused",
    "bateia.read(table_file)": "refused",
    "bateia.rules(baskets)": "refused",
    "bateia.itemsets(rows > 0.5)": "refused",
    "bateia.rules(csr_array(rows > 0.5))": "refused",
    "bateia.recommender(baskets)": "refused",
    "bateia.load(model_file)": "refused",
    "groups.predict(rows)": "refused",
    "groups.why(0)": "refused",
    "groups.names": "refused",
    "groups.importance()": "refused",
    "groups.tree()": "refused",
    "groups.save(model_file)": "refused",
    "groups.centers": "refused",
    "groups.to_dict()": "refused",
    "rules.to_dict()": "refused",
    "rules.report(model_file + '.html')": "refused",
    "rules.save(model_file)": "refused",
    # These do not need Polars' threads.
    "groups.labels": "answered",
    "groups.predict([{'x0': 0.5, 'x1': 0.5}])": "answered",
    "rules.recommend(['tea'])": "answered",
    "bateia.itemsets(csr_array(rows > 0.5)).table": "answered",
    "rules.table": "answered",
    "bateia.estimators.KMeans(2).fit(rows)": "answered",
    "bateia.compat.apriori(pd.DataFrame(rows > 0.5), 0.1, use_colnames=True)": "answered",
    "bateia.compat.TransactionEncoder().fit_transform(baskets)": "answered",
}


@pytest.fixture
def outcomes(printed):
    return lambda script, *arguments: printed(dedent(PREAMBLE) + dedent(script), *arguments)


def test_a_fork_after_a_fit(outcomes, examples, tmp_path):
    script = """
        import numpy as np
        import pandas as pd
        from scipy.sparse import csr_array
        import bateia
        from bateia.runtime import forks

        forks._TIMEOUT_SECONDS = 0.5
        table_file, model_file, *calls = sys.argv[1:]
        rows = np.random.default_rng(0).random((40, 2))
        baskets = [["tea", "milk"], ["tea", "milk", "jam"], ["jam"]] * 10
        bateia.cluster(rows, k=2).save(model_file)
        groups = bateia.cluster(rows, k=2)
        rules = bateia.rules(baskets, min_count=2)
        print_outcomes_in_a_child(calls)
    """
    found = outcomes(script, examples / "customers.csv", tmp_path / "model.bateia", *CALLS)
    assert dict(zip(CALLS, found, strict=True)) == CALLS


@pytest.mark.parametrize(
    ("parent", "expected"),
    [
        ("from bateia import read", "answered"),
        ("import polars as pl; pl.read_csv(sys.argv[1]).sort('age')", "refused"),
    ],
    ids=["before Polars was used", "after Polars was used, and before Bateia was imported"],
)
def test_what_the_parent_did_decides(outcomes, examples, parent, expected):
    script = f"{parent}; print_outcomes_in_a_child(['bateia.read(sys.argv[1])'])"
    assert outcomes(script, examples / "customers.csv") == [expected]
