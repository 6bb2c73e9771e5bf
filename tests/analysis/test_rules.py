"""Work on demand is done only when it is shown, and only once."""

from collections import Counter

import pytest

import bateia
from bateia.analysis.baskets import rules as analysis
from bateia.association.rules.measures import FURTHER
from tests.association.baskets import STORE


@pytest.fixture
def calls(monkeypatch):
    made = Counter()

    def counted(function):
        def call(*arguments):
            made[function.__name__] += 1
            return function(*arguments)

        return call

    for name in ("weigh_rules", "trace_rules", "train"):
        monkeypatch.setattr(analysis, name, counted(getattr(analysis, name)))
    return made


def test_each_piece_of_work_waits_until_it_is_shown(calls, tmp_path):
    found = bateia.rules(STORE, min_count=1)
    assert len(found.table) == 4
    assert found.recommend(["TV"])
    assert not calls
    found.to_dict()
    found._repr_html_()
    found.save(tmp_path / "rules.bateia")
    assert calls == {"weigh_rules": 1}
    assert isinstance(found.trace(), bateia.Trace)
    found.report(tmp_path / "rules.html")
    found.report(tmp_path / "regras.html", lang="pt")
    assert calls == {"weigh_rules": 1, "trace_rules": 1, "train": 1}


def test_changing_the_json_leaves_the_summary_alone():
    found = bateia.rules(STORE, min_count=1)
    found.to_dict()["summary"]["highlights"].clear()
    assert len(found.to_dict()["summary"]["highlights"]) == 4


def test_a_formula_is_all_that_a_measure_needs(monkeypatch):
    monkeypatch.setitem(FURTHER, "misses", lambda n: n.left - n.both)
    table = bateia.rules(STORE, min_count=1).measures()
    assert table["misses"].to_list() == [0, 2, 2, 3]
