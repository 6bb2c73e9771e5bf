"""Inputs that change or can be read only once, and outputs that would destroy them."""

import json
import os
import threading

import polars as pl
import pytest

import bateia
from bateia.tables.parts import batches
from bateia.tables.parts.snapshot import Snapshot
from bateia.workflows import scoring
from bateia.workflows.steps import fitting

ROWS = [f"{size}.5\n" for size in (1, 2, 3, 101, 102)]
TABLE = "size\n" + "".join(ROWS)
BASKETS = "tea,milk\ntea,milk,jam\nbread,jam\ntea\n"
TAXONOMY = "item,group\ntea,drink\nmilk,drink\n"
CHANGES = {"sorted": "size\n" + "".join(reversed(ROWS)), "longer": TABLE + "7.5\n"}


@pytest.fixture
def files(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(TAXONOMY, "taxonomy.csv")
    bateia.cluster(write(TABLE, "table.csv"), k=2).save("groups.bateia")
    bateia.recommender(write(BASKETS, "baskets.csv")).save("offers.bateia")
    pl.read_csv("table.csv").write_parquet("table.parquet")


def change_at(monkeypatch, owner, name, change):
    """Make the change when the work reaches this function."""
    original = getattr(owner, name)

    def after_changing(*arguments):
        change()
        return original(*arguments)

    monkeypatch.setattr(owner, name, after_changing)


@pytest.mark.parametrize("change", CHANGES)
def test_cluster_writes_the_rows_that_it_fitted(run, write, tmp_path, monkeypatch, change):
    change_at(monkeypatch, fitting, "gather_evidence", lambda: write(CHANGES[change]))
    assert run("cluster", write(TABLE), "--k", 2, "--out", tmp_path / "out.csv")[0] == 0
    rows = pl.read_csv(tmp_path / "out.csv").rows()
    assert rows == [(1.5, 0), (2.5, 0), (3.5, 0), (101.5, 1), (102.5, 1)]


def test_predict_refuses_a_file_that_changes_under_it(run, write, files, monkeypatch):
    change_at(monkeypatch, batches, "parts_of", lambda: write(CHANGES["longer"], "table.csv"))
    code, _, err = run("predict", "groups.bateia", "table.csv", "--out", "out.csv")
    assert (code, "changed while" in err, os.path.exists("out.csv")) == (2, True, False)


@pytest.mark.slow
def test_a_cluster_of_workers_refuses_changed_files(run, write, files, monkeypatch):
    change_at(monkeypatch, scoring, "replacing_folder", lambda: write(CHANGES["sorted"]))
    flags = "--k", 2, "--scheduler", "local", "--threads", 1, "--out", "parts"
    code, _, err = run("cluster", write(TABLE), *flags)
    assert (code, "changed while" in err, os.path.exists("parts")) == (2, True, False)


def test_a_snapshot_sees_new_and_missing_files(write, tmp_path):
    first = write(TABLE, "a.csv")
    snapshot = Snapshot(tmp_path)
    second = write(TABLE, "b.csv")
    snapshot.require_unchanged([first])
    with pytest.raises(bateia.InputError, match=r"b\.csv changed"):
        snapshot.require_unchanged([first, second])
    first.unlink()
    with pytest.raises(bateia.InputError, match=r"a\.csv changed"):
        snapshot.require_unchanged()


@pytest.fixture
def piped():
    """Give a file as a shell's `<(cat file)` does."""
    ends = []

    def pipe(name):
        reader, writer = os.pipe()
        ends.append(reader)

        def send():
            with open(writer, "wb") as stream, open(name, "rb") as file:
                stream.write(file.read())

        threading.Thread(target=send, daemon=True).start()
        return f"/dev/fd/{reader}"

    yield pipe
    for end in ends:
        os.close(end)


@pytest.mark.slow
@pytest.mark.parametrize(
    "line",
    [
        "inspect table.csv",
        "cluster table.csv --k 2 --out out.csv",
        "cluster table.parquet --k 2 --out out.csv",
        "predict groups.bateia table.csv --out out.csv",
        "predict groups.bateia table.parquet --out out.csv",
        "itemsets baskets.csv --min-count 1 --taxonomy taxonomy.csv --out out.csv",
        "rules baskets.csv --min-count 1 --taxonomy taxonomy.csv --out out.csv",
        "recommend baskets.csv tea --out out.csv",
        "recommend offers.bateia tea --out out.csv",
    ],
)
def test_a_pipe_gives_what_its_file_gives(run, files, piped, tmp_path, line):
    def answer(words):
        code, out, err = run(*words, "--json")
        assert code == 0, err
        written = [path.read_text() for path in tmp_path.glob("out.*")]
        return json.loads(out) | {"next": None}, written

    through_pipes = [piped(word) if os.path.exists(word) else word for word in line.split()]
    assert answer(through_pipes) == answer(line.split())


def test_errors_name_the_pipe(run, files, piped):
    for words in (
        ["predict", piped("table.csv"), "table.csv"],
        ["rules", piped("baskets.csv"), "--scheduler", "local"],
    ):
        code, _, err = run(*words)
        assert (code, f"{words[1]} " in err) == (2, True)


@pytest.mark.slow
@pytest.mark.parametrize("link", [None, os.symlink, os.link])
@pytest.mark.parametrize(
    ("line", "victim"),
    [
        ("itemsets baskets.csv --taxonomy taxonomy.csv --out", "taxonomy.csv"),
        ("rules baskets.csv --taxonomy taxonomy.csv --out", "taxonomy.csv"),
        ("rules baskets.csv --taxonomy taxonomy.csv --save", "taxonomy.csv"),
        ("rules baskets.csv --taxonomy taxonomy.csv --report", "taxonomy.csv"),
        ("recommend offers.bateia --save", "offers.bateia"),
        ("recommend offers.bateia --report", "offers.bateia"),
        ("cluster table.csv --report", "table.csv"),
        ("predict groups.bateia table.* --out", "table.parquet"),
        ("predict groups.bateia . --out", "table.csv"),
    ],
)
def test_no_file_that_is_read_is_overwritten(run, files, tmp_path, line, victim, link):
    before = (tmp_path / victim).read_bytes()
    if link:
        link(victim, f"_{victim}")
    code, _, err = run(*line.split(), f"_{victim}" if link else victim)
    assert (code, "overwrite" in err, (tmp_path / victim).read_bytes()) == (2, True, before)


def test_centres_named_from_the_home_folder_are_not_overwritten(run, write, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    centres = write("size\n2\n100\n", "centres.csv")
    code, _, err = run("cluster", write(TABLE), "--init=~/centres.csv", "--out", centres)
    assert (code, "overwrite" in err, centres.read_text()) == (2, True, "size\n2\n100\n")
