"""`compare` is quiet on more of the same rows, and tells what changed in others."""

import json
import zipfile
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.stats import chi2_contingency

import bateia
from bateia.models.drift.shift import shift_between
from bateia.tables.parts import chunks
from bateia.text import in_language

OLD_MODEL = Path(__file__).parents[2] / "store/saved/version-1/kmeans.bateia"
DRIFT_NOTE = "have drifted from the fitted"


def customers(rows, seed):
    draw = np.random.default_rng(seed)
    kind = draw.choice(3, rows, p=(0.45, 0.31, 0.24))
    return pl.DataFrame(
        {
            "id": np.arange(rows),
            "recency": draw.gamma(8, np.array([2, 10, 35])[kind]).round(),
            "money": draw.lognormal(np.array([7, 5, 3])[kind], 0.4).round(2),
            "city": draw.choice(["Natal", "Recife", "Belém"], rows),
        }
    )


def fitted(rows):
    return bateia.cluster(rows, k=3, method="kmeans", exclude="id", weights={"city": 0.2})


@pytest.fixture(scope="module")
def found():
    return fitted(customers(1000, 0))


@pytest.fixture(scope="module")
def model_file(found, tmp_path_factory):
    found.save(path := tmp_path_factory.mktemp("drift") / "model.bateia")
    return path


def test_the_index_and_the_test_are_the_textbook_ones():
    before, after = [50, 30, 20], [60, 60, 80]
    shift = shift_between(before, after)
    assert shift.psi == pytest.approx(0.2 * np.log(0.5 / 0.3) + 0.2 * np.log(2))
    peer = chi2_contingency([before, after], lambda_="log-likelihood")
    assert shift.p_value == pytest.approx(peer.pvalue)


@pytest.mark.parametrize(("fit", "new"), [(200, 200), (200, 5000), (5000, 200)])
def test_fresh_samples_of_the_same_rows_raise_no_alarm(fit, new):
    models = [fitted(customers(fit, seed)) for seed in range(4)]
    assert sum(models[at % 4].compare(customers(new, 100 + at)).drifted for at in range(20)) <= 1


def test_a_slight_change_in_many_rows_is_no_drift():
    later = customers(20_000, 1).with_columns(pl.col("money") * 1.1)
    result = fitted(customers(20_000, 0)).compare(later)
    assert not result.drifted
    assert result.columns.row(0)[:2] == ("money", pytest.approx(0.02, abs=0.015))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (pl.col("recency") + 90, "recency of"),
        (pl.col("money") / 100, "money under"),
        (pl.lit(None).alias("money"), "money is blank went from 0% to 100%"),
        (pl.lit(None).alias("city"), "city is blank went from 0% to 100%"),
        (pl.col("city").replace("Natal", "Manaus"), "a new category in city"),
    ],
)
def test_a_changed_column_is_caught_and_named(found, change, words):
    result = found.compare(customers(200, 1).with_columns(change))
    assert result.drifted is True
    assert result.columns.filter("drifted")["column"].to_list() == [change.meta.output_name()]
    assert repr(result).startswith("Refit")
    assert words in repr(result)


def test_a_segment_that_vanishes_is_named_as_the_user_named_it(found):
    later = customers(1000, 1)
    later = later.filter((found.predict(later) != 1) | (np.arange(1000) < 5))
    result = found.rename({1: "Loyal"}).compare(later)
    assert "group 1 (Loyal) went from" in repr(result)
    assert result.sizes["before"].to_list() == [size / 1000 for size in found.sizes]
    assert result.sizes["after"].to_list() == [
        size / len(later) for size in np.bincount(found.predict(later))
    ]


def test_a_real_change_short_of_drift_is_told_all_the_same():
    found = bateia.cluster({"x": [1] * 1200 + [9] * 800}, k=2, method="kmeans")
    result = found.compare({"x": [1] * 940 + [9] * 1060})
    assert not result.drifted
    assert "keep watching: group 1" in repr(result)
    assert "from 40% to 53%" in repr(result)


def test_a_handful_of_rows_does_not_clear_a_model(found):
    assert "too few rows to tell" in repr(found.compare(customers(5, 1)))


def test_a_column_that_is_mostly_zero_shows_a_change_in_the_rest():
    values = np.r_[np.zeros(1840), np.linspace(100, 900, 160)]
    found = bateia.cluster({"x": values}, k=2, method="kmeans")
    assert found.compare({"x": values / 100}).drifted
    assert found.compare({"x": values.astype(np.float32)}).columns["psi"][0] == 0


def test_tick_boxes_ordered_answers_and_dates(tmp_path):
    rows = pl.DataFrame(
        {
            "buys": ["Tea;Cake", "Tea", "Cake;Jam", "Jam"] * 50,
            "size": ["S", "M", "L", "M", "S"] * 40,
            "seen": [f"2024-01-{day:02}" for day in range(1, 21)] * 10,
        }
    )
    options = {"multiple": {"buys": ";"}, "ordered": {"size": ["S", "M", "L"]}}
    bateia.cluster(rows, k=2, method="kmeans", columns=rows.columns, **options).save(tmp_path / "m")
    model = bateia.load(tmp_path / "m")
    assert model.compare(rows).columns["psi"].to_list() == [0, 0, 0]
    later = rows.with_columns(
        pl.col("buys").replace("Jam", "Jam;Tea"), size=pl.lit("L"), seen=pl.lit("2024-03-01")
    )
    assert dict(model.compare(later).columns["column", "change"].rows()) == {
        "buys": "rows that tick Tea in buys went from 50% to 75%",
        "size": "rows with size of L or more went from 20% to 100%",
        "seen": "rows with seen on or after 2024-01-21 went from 0% to 100%",
    }


def test_moves_count_the_ids_in_both_tables(found, model_file):
    earlier = customers(1000, 0)
    later = customers(900, 1).with_columns(pl.col("id") + 300).reverse()
    was = dict(zip(earlier["id"], found.labels, strict=True))
    now = zip(later["id"], found.predict(later), strict=True)
    expected = Counter((was[id], group) for id, group in now if id in was)
    as_text = later.cast({"id": pl.String})
    for result in (
        found.compare(later.cast({"id": pl.Float64}), id="id"),
        bateia.load(model_file).compare(as_text, before=earlier, id="ID"),
    ):
        assert {(start, end): rows for start, end, rows in result.moves.rows()} == expected
        assert "200 are new, and 300 left" in result.notes[0]
    assert found.compare(later).moves is None


def test_rows_that_are_blank_throughout_keep_their_ids_and_count_as_blanks():
    rows = pl.DataFrame({"id": [f"c{at}" for at in range(60)], "x": [1.0, None, 9.0] * 20})
    result = bateia.cluster(rows, k=2, method="kmeans").compare(rows, id="id")
    assert result.columns["psi"].to_list() == [0]
    assert result.moves.rows() == [(0, 0, 40), (1, 1, 20)]


@pytest.mark.parametrize(
    ("change", "id", "words"),
    [
        (
            pl.col("id").clip(0, 97),
            "id",
            "duplicate ids: 2 rows repeat an earlier one, such as '97'",
        ),
        (pl.col("id").cast(str).replace("5", " "), "id", "id is blank in 1 row"),
        (pl.col("id"), "idd", "Did you mean"),
        (pl.col("id"), "city", "kept no ids in city"),
    ],
)
def test_ids_that_cannot_be_followed(found, change, id, words):
    with pytest.raises(bateia.InputError, match=words):
        found.compare(customers(100, 1).with_columns(change), id=id)


def test_errors_say_which_table_is_at_fault(found, model_file):
    rows = customers(100, 1)
    with pytest.raises(bateia.InputError, match=r"^In the earlier rows: .*money"):
        found.compare(rows, before=rows.drop("money"))
    with pytest.raises(bateia.InputError, match=r"^(?!In the earlier).*money"):
        found.compare(rows.drop("money"), before=rows)
    with pytest.raises(bateia.InputError, match="no rows"):
        found.compare(rows.clear())
    with pytest.raises(bateia.InputError, match="before="):
        bateia.load(model_file).compare(rows, id="id")


def test_two_tables_that_are_alike_may_both_have_left_the_fit(found):
    first, second = (customers(300, seed).with_columns(pl.col("money") / 100) for seed in (1, 2))
    facts = found.compare(second, before=first).to_dict()
    assert (facts["drifted"], facts["refit"]) == (False, True)
    assert "since the fit" in facts["headline"]


def test_a_version_1_model_compares_what_it_can(examples):
    model, rows = bateia.load(OLD_MODEL), bateia.read(examples / "customers.csv")
    alone = model.compare(rows)
    assert (alone.drifted, len(alone.columns), "version 1" in alone.notes[0]) == (False, 0, True)
    assert "too old" in alone._repr_html_()
    poorer = rows.with_columns(pl.col("spend") / 100)
    assert model.compare(poorer).drifted
    assert model.compare(poorer, before=rows).columns.filter("drifted")["column"].item() == "spend"


def test_a_reference_that_does_not_fit_is_refused(model_file, tmp_path):
    with zipfile.ZipFile(model_file) as old, zipfile.ZipFile(tmp_path / "bad", "w") as new:
        for name in old.namelist():
            new.writestr(
                name, old.read(name).replace(b'"cuts": {"tuple": [', b'"cuts": {"tuple": [-1, ', 1)
            )
    with pytest.raises(bateia.InputError, match="damaged"):
        bateia.load(tmp_path / "bad")


def test_predict_notes_drift_but_not_in_a_handful_of_rows(found):
    later = customers(200, 1).with_columns(pl.col("recency") + 90)
    for rows, is_noted in [
        (later, True),
        (later.to_dicts(), True),
        (later[:20], False),
        (customers(200, 1), False),
    ]:
        found.predict(rows)
        assert any(DRIFT_NOTE in note for note in found.notes) == is_noted


def test_a_sorted_file_is_judged_whole_and_not_by_batch(
    run, found, model_file, tmp_path, monkeypatch
):
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 8000)
    rows, file = customers(1500, 1).sort("money"), tmp_path / "sorted.csv"
    rows.write_csv(file)
    assert found.compare(file, id="id").to_dict() == found.compare(rows, id="id").to_dict()
    assert DRIFT_NOTE not in run("predict", model_file, file)[2]
    rows.with_columns(pl.col("recency") + 90).write_csv(file)
    assert run("predict", model_file, file)[2].count(DRIFT_NOTE) == 1
    pl.concat([rows, rows[0]]).write_csv(file)
    with pytest.raises(bateia.InputError, match=f"such as '{rows['id'][0]}'"):
        found.compare(file, id="id")


def test_the_command_prints_json_and_writes_a_page(run, found, tmp_path):
    model, earlier, later, page = (tmp_path / name for name in ("m", "a.csv", "b.csv", "p.html"))
    found.rename({0: "<i>Best</i>"}).save(model)
    customers(300, 1).write_csv(earlier)
    customers(300, 2).with_columns(pl.col("money") / 100).write_csv(later)
    words = "compare", model, later, "--before", earlier, "--id", "id"
    code, out, _ = run(*words, "--json", "--report", page)
    assert (code, json.loads(out)) == (
        0,
        bateia.load(model).compare(later, before=earlier, id="id").to_dict(),
    )
    assert "&lt;i&gt;Best" in page.read_text("utf-8")
    assert "<i>Best" not in page.read_text("utf-8")
    code, out, _ = run(*words, "--lang", "pt")
    assert (code, out.startswith("Reajuste"), "Quem trocou de grupo" in out) == (0, True, True)
    assert run(*words, "--report", earlier)[0] == 2


def test_tables_are_pandas_if_the_fit_was_and_words_follow_the_language():
    rows = pd.DataFrame(customers(200, 0).to_dict(as_series=False))
    result = fitted(rows).compare(rows.assign(money=rows["money"] / 100), id="id")
    assert all(
        isinstance(one, pd.DataFrame) for one in (result.sizes, result.columns, result.moves)
    )
    with in_language("pt"):
        assert "abaixo de" in repr(result)
