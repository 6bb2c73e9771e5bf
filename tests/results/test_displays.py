"""Every result has a short display and a short repr, and shows a user's text as text."""

import pickle
import threading
from dataclasses import asdict

import numpy as np
import pytest

import bateia
from bateia.analysis.baskets.rules import RuleAnalysis
from bateia.results.notebook.progress import notebook_progress
from bateia.runtime import progress

MARKUP = "<img src=x>\x1b"
BASKETS = [[MARKUP, *"abc"], [MARKUP, *"abc"], [MARKUP, "a"], ["b", "d"]]


def groups():
    columns = np.random.default_rng(0).normal(size=(40, 60))
    columns[0, :30] += 50
    table = {f"{MARKUP}{number}": column for number, column in enumerate(columns)}
    return bateia.cluster(table, k=6, method="kmeans")


def rules():
    return bateia.rules(BASKETS, min_count=1, min_confidence=0.1)


RESULTS = {
    "itemsets": lambda: bateia.itemsets(BASKETS, min_count=1),
    "rules": rules,
    "apriori's steps": lambda: rules().trace(),
    "offers": lambda: rules().recommend(["a"]),
    "tree": lambda: groups().tree(),
    "why": lambda: groups().why(0),
    "k-means' steps": lambda: groups().trace(),
}


@pytest.mark.parametrize("make", RESULTS.values(), ids=RESULTS)
def test_a_result_fits_a_screen_and_keeps_text_as_text(make):
    result = make()
    html = result._repr_html_()
    assert 1 < html.count("<tr") <= 21
    assert "&lt;img" in html
    assert "<img" not in html
    assert len(repr(result).splitlines()) <= 30
    assert "\x1b" not in repr(result)


def test_empty_results_have_a_display():
    none = bateia.rules([["a"], ["b"]], min_count=2)
    whole = bateia.cluster({"x": [1, 2, 4]}, k=1)
    for result in none, none.recommend([]), bateia.itemsets([["a"], ["b"]], min_count=2):
        assert "<table" not in result._repr_html_()
    assert "only group" in repr(whole.why(0))


def test_a_long_trace_prints_whole():
    trace = rules().trace()
    assert "print()" in repr(trace)
    assert len(str(trace).splitlines()) > len(trace.table)


def test_the_display_of_rules_runs_no_test(monkeypatch):
    found = rules()
    monkeypatch.setattr(RuleAnalysis, "tests", property(lambda _: pytest.fail("tested")))
    assert "confidence" in found._repr_html_()


def test_answers_are_still_plain_values():
    why, offers = groups().why(0), rules().recommend(["a"])
    assert why == bateia.Why(**asdict(why)) == pickle.loads(pickle.dumps(why))
    assert offers == list(offers) == pickle.loads(pickle.dumps(offers))


def test_an_inspection_shows_columns_or_best_sellers(request):
    examples = request.config.rootpath / "examples"
    assert "customer_id" in bateia.inspect(examples / "customers.csv")._repr_html_()
    assert "7 cestas" in repr(bateia.inspect(examples / "store.csv", lang="pt"))
    with pytest.raises(bateia.InputError, match="takes a file"):
        bateia.inspect({"x": [1]})


def test_a_script_gets_no_progress_bar():
    threads = threading.active_count()
    with notebook_progress(from_the_start=True):
        assert not progress.is_reported()
        assert threading.active_count() == threads
