"""K-means from given centres, and its trace, against a hand calculation and a slow twin."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure

import bateia
from bateia.cli import main
from bateia.cli.flags import parse_init

TABLE = {"x": [1, 2, 1, 6, 7, 8, 7], "y": [1, 1, 3, 5, 7, 6, 4]}
START = [[1, 1], [2, 1]]


def slow_kmeans(rows, centers):
    """Each iteration's centres, labels and inertia, by the textbook's loop."""
    steps = []
    while len(steps) < 2 or (steps[-1][1] != steps[-2][1]).any():
        distances = np.square(rows[:, None] - centers).sum(axis=2)
        labels = distances.argmin(axis=1)
        steps.append((centers, labels, distances.min(axis=1).sum()))
        centers = np.array([rows[labels == group].mean(axis=0) for group in range(len(centers))])
    return steps


def test_the_steps_are_those_of_a_hand_calculation():
    trace = bateia.cluster(TABLE, init=START, scale="none").trace()
    assert trace.table["moved"].to_list() == [None, 1, 0]
    assert trace.table["inertia"].to_list() == pytest.approx([192, 18.24, 31 / 3])
    centers = [(2, 1), (1, 1), (6, 4.6), (1, 2), (7, 5.5), (4 / 3, 5 / 3)]
    assert trace.centers["x", "y"].to_numpy() == pytest.approx(np.array(centers))
    assert "Centre 1, at (1; 1), takes rows 0, 2." in str(trace)
    assert "No row changed group" in str(trace)


@pytest.mark.parametrize("scale", ["none", "standard"])
@pytest.mark.parametrize("seed", range(3))
def test_the_steps_are_those_of_the_slow_twin(seed, scale):
    rows = np.random.default_rng(seed).normal(size=(60, 3)) * [1, 10, 3] + 50
    found = bateia.cluster(rows, init=rows[:4], scale=scale)
    unit = rows.std(axis=0) if scale == "standard" else 1
    twin = slow_kmeans(rows / unit, rows[:4] / unit)
    steps = found.trace().to_dict()["iterations"]
    numbers = np.array([found.labels[twin[-1][1] == group][0] for group in range(4)])
    for step, (centers, labels, inertia) in zip(steps, twin, strict=True):
        assert step["labels"] == numbers[labels].tolist()
        assert step["inertia"] == pytest.approx(inertia)
        assert pl.DataFrame(step["centers"]).to_numpy()[numbers] == pytest.approx(centers * unit)
    assert found.inertia == pytest.approx(twin[-1][2])


def test_the_plot_has_the_centres_in_the_inputs_units_and_speaks_the_language():
    trace = bateia.cluster(TABLE, init=START, scale="standard", lang="pt").trace()
    axes = trace.plot(Figure().subplots(1, 2))
    assert [ax.get_title()[:10] for ax in axes] == ["Iteração 1", f"Iteração {len(trace.table)}"]
    assert np.array(axes[0].collections[-1].get_offsets()) == pytest.approx(np.array(START[::-1]))
    with pytest.raises(bateia.InputError):
        trace.plot("map")


def test_a_start_that_scaling_draws_in_is_noted():
    assert "drew it in" in str(bateia.cluster(TABLE, init=[[1, 1], [900, 5]]).trace())
    assert "drew it in" not in str(bateia.cluster(TABLE, init=START).trace())


def test_the_students_trace_ends_on_the_known_answer(data):
    columns = ["age", "health", "absences", "G1", "G2", "G3"]
    file = data("tables/student-por.csv")
    trace = bateia.cluster(file, columns=columns, scale="minmax", k=2, method="kmeans").trace()
    assert trace.table["inertia"][-1] == pytest.approx(98.453041)
    assert np.bincount(trace.labels["cluster"][-649:]).tolist() == [357, 292]


def test_the_plot_on_its_own_figure_says_how_to_read_it():
    figure = bateia.cluster(TABLE, init=START, scale="none").trace().plot()[0].figure
    pyplot.close(figure)
    assert len(figure.axes) == 3
    assert figure.get_supxlabel().startswith("A cross is a centre")


def test_a_poor_start_is_not_improved():
    corners = {"x": [0, 0, 10, 10], "y": [0, 1, 0, 1]}
    assert bateia.cluster(corners, init=[[5, 0], [5, 1]], scale="none").inertia == 100


@pytest.mark.parametrize(
    "options",
    [{"k": 3}, {"k": 12}, {"k": 5, "max_iter": 1}, {"k": 4, "init": "random"}, {"k": 1}],
)
def test_a_trace_ends_on_the_groups_of_the_result(options):
    rows = np.random.default_rng(0).normal(size=(150, 2))
    found = bateia.cluster(rows, method="kmeans", **options)
    labels = found.trace().labels
    last = labels.filter(pl.col("iteration") == pl.col("iteration").max())
    assert last["cluster"].to_list() == found.labels.tolist()


def test_centres_come_in_any_form_and_tables_follow_the_input(tmp_path):
    (named := tmp_path / "named.csv").write_text("y,x\n1,1\n1,2\n")
    (bare := tmp_path / "bare.csv").write_text("1,1\n2,1\n")
    records = [{"x": 1, "y": 1}, {"x": 2, "y": 1}]
    expected = bateia.cluster(TABLE, init=START).trace().to_dict()
    for init in np.array(START), records, pd.DataFrame(records), named, str(bare):
        trace = bateia.cluster(pd.DataFrame(TABLE), init=init).trace()
        assert trace.to_dict() == expected
        assert isinstance(trace.centers, pd.DataFrame)
    assert bateia.cluster({"x": TABLE["x"]}, init=[1, 2]).sizes == [4, 3]


def test_categories_blank_rows_and_a_column_called_cluster():
    table = {"cluster": [1.5, None, 2, 8, 9, 9.5], "kind": ["a", None, "a", "b", "b", "b"]}
    found = bateia.cluster(table, init=[[1, "a"], [9, "b"]], columns=["cluster", "kind"])
    assert found.trace().centers.row(0, named=True) == {
        "iteration": 1,
        "cluster_2": 0,
        "cluster": 9,
        "kind": "b",
    }
    assert found.trace().to_dict()["rows"] == [0, 2, 3, 4, 5]
    with pytest.raises(bateia.InputError, match="'kind'"):
        bateia.cluster(table, init=[[1, "a"], [9, "c"]], columns=["cluster", "kind"])


def test_a_centre_with_no_rows_is_said_to_take_one():
    trace = bateia.cluster(TABLE, init=[[1, 1], [90, 90]], scale="none").trace()
    assert "takes no rows" in str(trace)
    assert "farthest" in str(trace)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"init": "kmeans++"}, "must be k-means"),
        ({"init": [[1, 1, 1], [2, 2, 2]]}, "3 values.*x, y"),
        ({"init": [[1, 1], [2]]}, "init"),
        ({"init": []}, "init"),
        ({"init": None}, "init"),
        ({"init": [[1, 1], [1, 1]]}, "same point"),
        ({"init": [[1, None], [2, 2]]}, "value for 'y'"),
        ({"init": {"x": [1, 2]}}, "init.*y"),
        ({"init": START, "k": 3}, "2 centres, but k is 3"),
        ({"init": START, "method": "ward"}, "not for ward"),
        ({"init": START, "scheduler": "local"}, "scheduler"),
    ],
)
def test_bad_centres_are_refused_with_the_cause(options, words):
    with pytest.raises(bateia.InputError, match=words):
        bateia.cluster(TABLE, **options)


def test_what_cannot_be_traced_is_refused_by_name(tmp_path):
    with pytest.raises(bateia.InputError, match="made by ward"):
        bateia.cluster(TABLE, k=2, method="ward").trace()
    found = bateia.cluster(TABLE, init=START, limits=bateia.Limits(trace_rows=6))
    with pytest.raises(bateia.LimitError, match="trace_rows"):
        found.trace()
    found.save(tmp_path / "groups.bateia")
    with pytest.raises(bateia.InputError, match="saved model"):
        bateia.load(tmp_path / "groups.bateia").trace()


@pytest.mark.parametrize(
    ("text", "centers"),
    [
        ("1,1;2,1", START),
        ("1, 1; 2, 1;", START),
        ("1,5 2; 3 4", [[1.5, 2], [3, 4]]),
        ("1.5, New York; 3, Natal", [[1.5, "New York"], [3, "Natal"]]),
        ("1; 9", [[1], [9]]),
        ("random", "random"),
    ],
)
def test_centres_as_text(text, centers):
    assert parse_init(text) == centers


def test_the_command_shows_the_steps_in_text_in_json_and_in_the_report(tmp_path, capsys):
    pl.DataFrame(TABLE).write_csv(file := tmp_path / "table.csv")
    words = ["cluster", str(file), "--init", "1,1; 2,1", "--scale", "none", "--trace"]
    trace = bateia.cluster(TABLE, init=START, scale="none").trace()
    assert main([*words, "--json", "--report", str(page := tmp_path / "page.html")]) == 0
    assert json.loads(capsys.readouterr().out)["trace"] == trace.to_dict()
    assert "Centre 0, at (6; 4.6), takes rows 3, 4, 5, 6." in page.read_text(encoding="utf-8")
    assert main([*words, "--lang", "pt"]) == 0
    assert "O centro 0 vai para (6; 4,6)." in capsys.readouterr().out
