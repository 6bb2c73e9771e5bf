import gzip
import json

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bateia
from bateia.runtime.workers import Workers
from bateia.tables.parts import chunks, file_parts


@pytest.fixture(scope="module")
def fitted(examples):
    return bateia.cluster(examples / "customers.csv", k=4)


@pytest.fixture(scope="module")
def model(fitted, tmp_path_factory):
    fitted.save(path := tmp_path_factory.mktemp("models") / "groups.bateia")
    return path


def test_save_then_predict(run, examples, tmp_path):
    file, model = examples / "customers.csv", tmp_path / "groups.bateia"
    assert run("cluster", file, "--k", 4, "--save", model, "--out", tmp_path / "fit.csv")[0] == 0
    code, out, _ = run("predict", model, file, "--out", tmp_path / "new.csv")
    assert (code, "Placed 400 rows in 4 groups" in out) == (0, True)
    assert (tmp_path / "new.csv").read_text() == (tmp_path / "fit.csv").read_text()
    assert len(bateia.load(model).importance()) == 5


@pytest.mark.slow
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252", "gzip", "parquet"])
@pytest.mark.parametrize("out", ["out.csv", "out.parquet"])
def test_batches_give_what_the_whole_file_gives(
    run, model, fitted, examples, write, tmp_path, monkeypatch, encoding, out
):
    table = bateia.read(examples / "customers.csv").with_columns(remark=pl.lit("não;\n=sim"))
    text = table.write_csv(separator=";", decimal_comma=True)
    text = f"Clientes\n\n{text}Fonte: loja\n"
    if encoding == "parquet":
        table.write_parquet(path := tmp_path / "input.parquet")
    else:
        path = write(gzip.compress(text.encode()) if encoding == "gzip" else text.encode(encoding))
    results = []
    for size in (1 << 23, 3000):
        monkeypatch.setattr(chunks, "CHUNK_BYTES", size)
        monkeypatch.setattr(file_parts, "_PART_CELLS", size // 6)
        facts = json.loads(run("predict", model, path, "--json", "--out", tmp_path / out)[1])
        assert facts["labels"] == fitted.labels.tolist()
        results.append((sorted(facts["notes"]), bateia.read(tmp_path / out).rows()))
    assert results[0] == results[1]


def test_a_fault_in_a_late_batch_names_its_line_and_writes_nothing(
    run, model, write, tmp_path, monkeypatch
):
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 1000)
    lines = ["age,income,visits,spend,channel", *["30,3000,5,40.5,store"] * 400]
    lines[300] = "30,inf,5,40.5,store"
    code, _, err = run("predict", model, write("\n".join(lines)), "--out", tmp_path / "out.csv")
    assert (code, "line 301" in err, (tmp_path / "out.csv").exists()) == (2, True, False)


def test_far_rows_get_a_note_and_fitted_rows_do_not(run, model, examples, write):
    assert "far from" not in run("predict", model, examples / "customers.csv")[2]
    path = write("age,income,visits,spend,channel\n26,2600,9,35,online\n26,9e9,9,35,online\n")
    assert "1 row lies far" in run("predict", model, path)[2]


def test_why(run, model, fitted, examples, tmp_path):
    rows = bateia.read(examples / "customers.csv")[:4]
    rows.write_csv(path := tmp_path / "few.csv")
    assert (
        "would move there with"
        in run("predict", model, path, "--why", "--out", tmp_path / "o.csv")[1]
    )
    written = pl.read_csv(tmp_path / "o.csv")
    assert written["runner_up"].to_list() == [fitted.why(at).runner_up for at in range(4)]
    facts = json.loads(run("predict", model, path, "--why", "--json")[1])
    assert facts["why"][2]["counterfactual"] == fitted.why(2).counterfactual


@pytest.mark.parametrize("command", ["rules", "recommend"])
def test_recommend_takes_a_model(run, examples, tmp_path, command):
    file, model = examples / "bakery.csv", tmp_path / "offers.bateia"
    assert run(command, file, "--save", model)[0] == 0
    offers = json.loads(run("recommend", model, "HAM", "--json")[1])["recommendations"]
    fresh = (bateia.rules if command == "rules" else bateia.recommender)(file).recommend(["ham"])
    assert [offer["item"] for offer in offers] == [offer.item for offer in fresh] != []
    assert offers[0]["item"] in run("recommend", model, "ham", "--out", tmp_path / "o.csv")[1]
    assert "Use recommend" in run("predict", model, file)[2]


def test_outputs_never_overwrite_inputs_or_each_other(run, model, write, tmp_path):
    path = write("a,b\n1,2\n3,4\n5,9\n")
    for flags in (
        ["--save", path],
        ["--report", path],
        ["--save", tmp_path / "x", "--report", tmp_path / "x"],
    ):
        code, _, err = run("cluster", path, *flags)
        assert (code, "overwrite" in err) == (2, True)
    assert "Use predict" in run("recommend", model, "ham")[2]


@pytest.mark.slow
@settings(max_examples=30)
@given(seed=st.integers(0, 99), scale=st.sampled_from(["auto", "minmax", "none"]))
def test_plain_rows_take_a_quick_way_to_the_same_bits(examples, seed, scale):
    table = bateia.read(examples / "customers.csv").drop_nulls().with_columns(pl.col("spend") ** 4)
    model = bateia.cluster(
        table, k=2, method="kmeans", scale=scale, weights={"age": 0.3}
    )._groups.model
    rows = table.sample(7, seed=seed).to_dicts()
    with Workers() as workers:
        slow = model.preparation.matrix(model.read(rows, {})[0], model.limits, workers)
    assert model.plain_rows.matrix(rows).tolist() == slow.tolist()
    for odd in ({"age": None}, {"age": "30"}, {"age": 999}, {"channel": "phone"}, {"more": 1}):
        assert model.plain_rows.matrix([rows[0] | odd]) is None


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "file", "flags"),
    [
        ("cluster", "customers.csv", []),
        ("rules", "store.csv", ["--min-count", "1", "--trace"]),
        ("recommend", "bakery.csv", []),
    ],
)
def test_a_report_in_portuguese_ends_with_its_command(
    run, examples, tmp_path, command, file, flags
):
    page = tmp_path / "report.html"
    assert run(command, examples / file, *flags, "--report", page, "--lang", "pt")[0] == 0
    html = page.read_text(encoding="utf-8")
    assert 'lang="pt' in html
    assert f"bateia {command} {examples / file}" in html
    assert ("Nível 1" in html) == ("--trace" in flags)


def test_reports_from_the_library_and_from_a_loaded_model(fitted, model, tmp_path):
    for found in (fitted, bateia.load(model)):
        found.report(tmp_path / "report.html")
        assert "k=4)" in (tmp_path / "report.html").read_text(encoding="utf-8")
        assert found.names[0] in found._repr_html_()
