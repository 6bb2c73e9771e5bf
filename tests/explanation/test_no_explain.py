import json

import pytest

import bateia
from bateia.cli import main

SKIPPED = "importance", "stability", "tree"
COMMAND = ["cluster", "examples/customers.csv", "--k", "4", "--method"]


def test_only_the_explanations_are_null(capsys):
    answers = []
    for flags in ([], ["--no-explain"]):
        assert main([*COMMAND, "kmeans", "--json", *flags]) == 0
        answers.append(json.loads(capsys.readouterr().out))
    whole, quick = answers
    assert all(whole[key] for key in SKIPPED)
    assert "--no-explain" in quick["notes"].pop()
    assert quick == whole | dict.fromkeys(SKIPPED)


def test_the_terminal_the_page_and_the_model_say_what_they_lack(capsys, tmp_path):
    page, model = tmp_path / "groups.html", tmp_path / "groups.bateia"
    files = ["--report", str(page), "--save", str(model)]
    assert main([*COMMAND, "kmedoids", "--no-explain", "--name", "0=Regulars", *files]) == 0
    assert "--no-explain" in "".join(capsys.readouterr())
    assert page.read_text(encoding="utf-8").count("This was skipped.") == 2
    loaded = bateia.load(model)
    assert any("--no-explain" in note for note in loaded.notes)
    assert set(loaded.predict("examples/customers.csv")) == {0, 1, 2, 3}
    with pytest.raises(bateia.InputError, match="before saving"):
        loaded.importance()
