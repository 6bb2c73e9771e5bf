"""The server, the command line and Python agree on which items a model does not know."""

import json

import pytest

import bateia
from bateia.server import offers

BASKET = ["kiwi", "cheese", "kiwi", "milk"]


@pytest.mark.parametrize("fit", [bateia.rules, bateia.recommender])
def test_unknown_items_are_named_once_and_alike(fit, examples, run, tmp_path):
    model = fit(examples / "bakery.csv", exclude_items="milk")
    model.save(path := tmp_path / "offers.bateia")
    (note,) = map(str, offers.recommendations(model, BASKET, 5, bateia.Limits())[1])
    assert note.count("kiwi") == 1
    assert json.loads(run("recommend", path, *BASKET, "--json")[1])["notes"] == [*model.notes, note]


def test_the_first_run_leaves_no_note(examples):
    model = bateia.recommender(examples / "bakery.csv", exclude_items="milk")
    of_fit = model.notes
    assert offers.describe(model)["notes"] == of_fit
    (note,) = offers.recommendations(model, BASKET, 5, bateia.Limits())[1]
    model.recommend(BASKET)
    assert model.notes == [*of_fit, str(note)]
