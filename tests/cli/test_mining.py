import json

import polars as pl
import pytest

import bateia

LESSON = ["--max-antecedent", "2", "--min-antecedent-support", "1/7", "--min-confidence", "2/7"]
each_command = pytest.mark.parametrize("command", ["itemsets", "rules"])


def lines(text):
    return [" ".join(line.split()) for line in text.splitlines()]


def strict(text):
    return json.loads(text, parse_constant=pytest.fail)


def test_the_stores_rules(run, examples):
    code, out, err = run("rules", examples / "store.csv", *LESSON)
    assert code == 0
    assert out.startswith("4 rules hold in at least 1 of 7 baskets.")
    assert [line for line in lines(out) if line.startswith(("T", "S")) and "%" in line] == [
        "TV Tablet 3 of 3 100% 1.40",
        "Tablet TV 3 of 5 60% 1.40",
        "Smartphone Tablet 2 of 4 50% ! 0.70",
        "Tablet Smartphone 2 of 5 40% ! 0.70",
    ]
    assert "! Lift under 1" in out
    assert "0 of 4 are stronger than chance" in out
    assert "2 rules have a lift under 1" in err


def test_the_stores_itemsets(run, examples):
    code, out, _ = run("itemsets", examples / "store.csv", "--min-support", "3/7")
    assert code == 0
    assert out.startswith("4 itemsets are in at least 3 of 7 baskets.")
    assert lines(out)[-4:] == ["Tablet 5 71%", "Smartphone 4 57%", "TV 3 43%", "TV + Tablet 3 43%"]


@each_command
def test_a_long_result_fits_a_screen_and_counts_the_rest(run, examples, command):
    path = examples / "bakery.csv"
    _, out, _ = run(command, path, "--min-count", 2)
    shown = sum("%" in line for line in lines(out))
    total = len(getattr(bateia, command)(path, min_count=2))
    assert 10 <= shown < len(lines(out)) <= 30
    assert f"{total - shown:,} more not shown" in out


def test_every_size_of_itemset_is_shown(run, write):
    _, out, _ = run("itemsets", write("a,b,c,d,e,f\na,b,c,d,e,f\na\n"), "--min-count", 2)
    assert {line.count("+") for line in lines(out) if "%" in line} == set(range(6))


def test_a_fluke_does_not_lead(run, write):
    path = write("tea,jam\n" * 5 + "bread,butter\n" * 90 + "bread\nbutter\n" * 10)
    _, out, _ = run("rules", path, "--min-count", 5)
    assert "90 of 100" in next(line for line in lines(out) if "%" in line)


@each_command
def test_json_is_strict_and_what_the_library_gives(run, examples, command):
    path = examples / "store.csv"
    code, out, _ = run(command, path, "--min-count", 2, "--algorithm", "apriori", "--json")
    expected = getattr(bateia, command)(path, min_count=2, algorithm="apriori").to_dict()
    assert (code, strict(out)) == (0, expected)
    assert set(expected) >= {"baskets", command, "stats", "notes"}


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("min_antecedent_support", "10%"),
        ("min_confidence", "0,5"),
        ("min_lift", "2"),
        ("max_size", 2),
        ("max_antecedent", 1),
        ("max_consequent", 2),
        ("antecedent", "bread,butter"),
        ("consequent", "milk"),
        ("top", 3),
        ("exclude_items", "bread,milk"),
    ],
)
def test_a_flag_is_the_librarys_argument(run, examples, name, value):
    path = examples / "bakery.csv"
    _, out, _ = run("rules", path, "--min-count", 9, "--" + name.replace("_", "-"), value, "--json")
    assert strict(out) == bateia.rules(path, min_count=9, **{name: value}).to_dict()
    assert 0 < len(strict(out)["rules"]) != len(bateia.rules(path, min_count=9))


@each_command
@pytest.mark.parametrize(
    ("name", "read"),
    [("o.csv", pl.read_csv), ("o.parquet", pl.read_parquet), ("o.xlsx", pl.read_excel)],
)
def test_out_holds_every_row(run, examples, tmp_path, command, name, read):
    path = examples / "bakery.csv"
    code, _, err = run(command, path, "--min-count", 9, "--out", tmp_path / name)
    expected, written = getattr(bateia, command)(path, min_count=9).table, read(tmp_path / name)
    assert (code, written.columns) == (0, expected.columns)
    assert name in err
    assert written["count"].equals(expected["count"])
    items = written.to_series() if name == "o.parquet" else written.to_series().str.split(" | ")
    assert items.equals(expected.to_series())


@each_command
def test_finding_nothing_is_no_failure(run, examples, tmp_path, command):
    words = command, examples / "store.csv", "--min-count", 6
    code, out, err = run(*words, "--out", tmp_path / "none.csv")
    assert (code, out[:2]) == (0, "0 ")
    assert "Try a lower" in err
    assert pl.read_csv(tmp_path / "none.csv")["count"].is_empty()
    assert strict(run(*words, "--json")[1])[command] == []


@each_command
@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--min-support", "5"], "5%"),
        (["--min-support", "half"], "'half'"),
        (["--min-support", "0.1", "--min-count", "2"], "not both"),
        (["--min-count", "0"], "at least 1"),
        (["--min-count", "few"], "--min-count"),
        (["--algorithm", "fast"], "auto, apriori"),
        (["--min-count", "1", "--limit", "itemsets=3"], "--limit itemsets=N"),
        (["--out", "result.txt"], "result.txt"),
    ],
)
def test_a_mistake_exits_with_2_and_its_cause(run, examples, command, flags, cause):
    code, out, err = run(command, examples / "store.csv", *flags)
    assert (code, out) == (2, "")
    assert cause in err


@each_command
@pytest.mark.parametrize(
    ("item", "shown"),
    [
        ("[bold]tea[/]", "[bold]tea[/]"),
        ("[/oops]", "[/oops]"),
        (":pizza:", ":pizza:"),
        ("{count}", "{count}"),
        ("a\x1b[2Jb", r"a\x1b[2Jb"),
        ("a\u202eb", r"a\u202eb"),
    ],
)
def test_item_names_stay_text(run, write, command, item, shown):
    path = write(f"{item},jam\n{item},jam\nbread\njam\n")
    words = command, path, "--min-count", 2, "--layout", "rows"
    code, out, err = run(*words)
    assert code == 0
    assert shown in out
    assert (out + err).replace("\n", "").isprintable()
    assert json.dumps(item) in run(*words, "--json")[1]


def test_a_formula_is_written_as_text(run, write, tmp_path):
    path = write("=1+1,jam\n=1+1,jam\nbread\n")
    assert run("rules", path, "--min-count", 2, "--out", tmp_path / "out.csv")[0] == 0
    assert set(pl.read_csv(tmp_path / "out.csv")["antecedent"]) == {"'=1+1", "jam"}


def test_with_no_options_rules_are_sentences(run, examples):
    path = examples / "bakery.csv"
    code, out, _ = run("rules", path)
    assert code == 0
    assert out.startswith(f"{len(bateia.rules(path))} associations are stronger than chance")
    assert "Read 593 baskets and 12 different items" in out
    assert "- 76% of baskets with cheese have ham: 71 baskets, 19 expected" in lines(out)
    assert sum(line.startswith("- ") for line in lines(out)) == 10
    assert "not proof" in out


@pytest.mark.parametrize(
    ("flags", "asked"),
    [
        (["--no-significant"], {"significant": False}),
        (["--significant", "--min-count", 9], {"significant": True, "min_count": 9}),
    ],
)
def test_the_test_is_switched_on_and_off(run, examples, flags, asked):
    path = examples / "bakery.csv"
    printed = strict(run("rules", path, *flags, "--json")[1])
    printed.pop("recommender", None)
    assert printed == bateia.rules(path, **asked).to_dict()
    assert ("p_value" in printed["rules"][0]) == asked["significant"]
