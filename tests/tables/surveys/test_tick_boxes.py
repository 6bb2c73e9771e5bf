import json
from itertools import product

import numpy as np
import polars as pl
import pytest

import bateia
from bateia.tables.surveys.tick_boxes import recognised_boxes

OPTIONS = ["Mail", "Books, music and films", "Deals (fave, iprice)", "Yes, at home", "Yes, at work"]


def ticked(options, separator, rows=200):
    ticks = np.random.default_rng(0).random((rows, len(options))) < 0.4
    ticks = ticks[ticks.any(axis=1)]
    return [separator.join(np.array(options)[row]) for row in ticks], ticks


def counted(cells):
    return dict(pl.Series(cells).value_counts(sort=True).iter_rows())


@pytest.mark.parametrize("separator", [", ", ";", "; ", "|"])
def test_options_are_found_whole(separator):
    cells, ticks = ticked(OPTIONS, separator)
    others = [f"Mail{separator}my own, odd answer", "cake"]
    boxes = recognised_boxes(counted(cells + others))
    assert sorted(boxes.options) == sorted(OPTIONS)
    table, rows = boxes.table(pl.Series(cells))
    assert np.array_equal(table[rows][:, [boxes.options.index(one) for one in OPTIONS]], ticks)


@pytest.mark.parametrize(
    "cells",
    [
        [f"{a}, {b}" for a, b in product(["Silva", "Lee", "James"], ["Ana", "James", "Lee"])],
        ["Silva, Ana", "Souza, Ana", "Silva, Rui", "Souza, Rui, Jr.", "Rui"],
        ["Santos, SP", "Campinas, SP", "Niterói, RJ", "SP", "RJ"],
        ["Rua A, 10, Centro", "Rua B, 10", "Rua A, 12, Lapa", "Centro", "Rua B, 12, Centro"],
        ["Yes, often", "Yes, sometimes", "Yes", "No"],
    ],
)
def test_names_and_addresses_stay_whole(cells):
    assert recognised_boxes(counted(cells * 10)) is None


@pytest.fixture(scope="module")
def apps():
    cells = ["Mail, Maps", "Mail", "Mail, Maps", "Maps, Chat", "Chat"] * 4
    return {"apps": cells}


@pytest.mark.parametrize("method", ["kmeans", "mixture", "kmedoids"])
def test_results_speak_of_options(apps, method, tmp_path):
    found = bateia.cluster(apps, k=2, method=method)
    assert found.preparation["role"].to_list() == ["multiple"]
    assert found.labels.tolist() == [0, 0, 0, 1, 1] * 4
    assert found.centers["apps"][0] == "Mail, Maps"
    shares = found.profiles().filter(cluster=0).select("category", "value")
    assert dict(shares.iter_rows()) == pytest.approx({"Mail": 1, "Maps": 2 / 3, "Chat": 0})
    assert all("include" in name for name in found.names)
    assert all("include" in rule["rule"] for rule in found.to_dict()["tree"]["rules"])
    assert found.predict(found.why(0).counterfactual).tolist() == [1]
    found.save(tmp_path / "model.bateia")
    loaded = bateia.load(tmp_path / "model.bateia")
    assert loaded.predict([{"apps": "chat,Fax"}, {"apps": "Maps, Mail"}]).tolist() == [1, 0]
    assert "unseen options, which do not count: Fax" in loaded.notes[-1]
    assert loaded.predict([{"apps": ["Chat", "Maps"]}]).tolist() == [1]


@pytest.mark.parametrize("options", [3, 12])
def test_the_options_together_weigh_as_the_column_did(options):
    table = {"q": ticked([f"o{at}" for at in range(options)], ";")[0]}
    as_boxes = bateia.cluster(table, k=1, method="kmeans")
    as_category = bateia.cluster(table, k=1, method="kmeans", categories="q")
    assert as_boxes.preparation["role"][0] != as_category.preparation["role"][0]
    assert as_boxes.inertia == pytest.approx(as_category.inertia)


def test_a_given_separator(run, write):
    path = write("age,apps\n20,Mail/Maps\n22,Mail\n40,Maps/Chat\n41,\n")
    _, out, _ = run("inspect", path, "--json", "--multiple", "apps=/")
    column = json.loads(out)["columns"][1]
    assert (column["role"], column["missing"]) == ("multiple", 1)
    assert (column["commonest"], column["histogram"]) == (["Mail", "Maps", "Chat"], [2, 2, 1])
    with pytest.raises(bateia.InputError, match="separator for each column"):
        bateia.cluster(path, multiple={"apps": ""})


@pytest.mark.slow
@pytest.mark.parametrize("lang", ["en", "pt"])
def test_a_raw_export_of_google_forms(run, write, tmp_path, lang):
    lines = ["Carimbo de data/hora,Endereço de e-mail,Idade,Gosta? [Café],Onde?"]
    for row in range(24):
        answers = ['Até 20 anos,Concordo,"Casa, Trabalho"', "21 a 40 anos,Neutro,Trabalho"]
        answers += ['Mais de 40 anos,Discordo,"Casa, Rua"', "Até 20 anos,Não sei,Rua"]
        answers += ["Até 20 anos,Concordo,Casa"]
        lines.append(f"13/05/2024 10:{row:02}:00,p{row % 8}@example.com,{answers[row % 5]}")
    path, page = write("\n".join(lines)), tmp_path / "page.html"
    code, out, _ = run("cluster", path, "--k", 2, "--json", "--report", page, "--lang", lang)
    roles = [step["role"] for step in json.loads(out)["preparation"]]
    assert (code, roles) == (0, ["ignored", "ignored", "ordered", "ordered", "multiple"])
    assert "Discordo &lt; Neutro &lt; Concordo" in page.read_text(encoding="utf-8")


def test_the_coffee_survey(data):
    found = bateia.cluster(data("tables/coffee-survey.csv"), k=3, method="kmeans")
    roles = found.preparation["role"].to_list()
    assert [at for at, role in enumerate(roles) if role == "ordered"] == [2, 4, 5, 7, 8, 11]
    assert [at for at, role in enumerate(roles) if role == "multiple"] == [10, 19]
    assert "Deal sites (fave, iprice, etc...)" in found.profiles()["category"]
