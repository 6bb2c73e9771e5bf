import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.text import Text
from sklearn.cluster import KMeans

import bateia
from bateia.drawing.colours import PALETTE
from bateia.plots import GROUP_KINDS
from bateia.plots.slide import wrapped


def words(ax):
    return " ".join(" ".join(text.get_text().split()) for text in ax.findobj(Text))


@pytest.mark.parametrize("kind", GROUP_KINDS)
def test_each_kind_is_titled_and_its_text_stays_text_inside_the_figure(found, kind):
    ax = found.plot(kind)
    assert all((ax.get_title(), ax.get_xlabel(), ax.get_ylabel()))
    box = ax.figure.get_tightbbox(ax.figure.draw_without_rendering())
    assert (box.min >= 0).all()
    assert (box.max <= ax.figure.get_size_inches()).all()
    if kind not in ("importance", "elbow"):
        assert "0 · _Regulars" in words(ax)
        assert "$5 to $\\nine" in words(ax)


def test_the_map_is_in_the_columns_own_units_and_the_reports_colours(found, table):
    ax = found.plot()
    assert [ax.get_xlabel(), ax.get_ylabel()] == list(table)[:2]
    for group, dots in enumerate(ax.collections):
        assert to_hex(dots.get_facecolor()[0]) == PALETTE[group][0]
        ages = np.sort(table["age"][found.labels == group])
        np.testing.assert_allclose(np.sort(dots.get_offsets()[:, 1]), ages)


def test_a_skewed_column_keeps_its_units_on_an_uneven_axis():
    values = np.random.default_rng(0).lognormal(5, 1.5, 100)
    ax = bateia.cluster({"spent": values}, k=2, method="kmeans").plot()
    drawn = np.concatenate([dots.get_offsets()[:, 0] for dots in ax.collections])
    assert np.median(np.asarray(drawn)) == pytest.approx(np.median(values), rel=1e-3)
    assert "uneven scale" in words(ax)


def test_bars_and_the_elbow_show_the_results_own_figures(found):
    bars = [bar.get_width() for bar in found.plot("outcomes").patches]
    assert bars == found.outcomes()["value"].to_list()
    bars = [bar.get_width() for bar in found.plot("importance").patches]
    assert bars == sorted(found.importance()["importance"], reverse=True)
    ks, inertias = found.plot("elbow").lines[0].get_data()
    assert list(ks) == list(range(1, 11))
    assert inertias[2] == pytest.approx(found.inertia)


def test_given_axes_are_drawn_on_and_nothing_global_changes(found):
    before, ax = matplotlib.rcParams.copy(), Figure().add_subplot()
    assert found.plot("map", ax=ax) is ax
    assert (len(ax.collections), pyplot.get_fignums()) == (3, [])
    assert matplotlib.rcParams == before
    with pytest.raises(bateia.InputError, match="one Matplotlib Axes"):
        found.plot(ax=Figure())


def test_a_plot_speaks_its_results_language(table):
    ax = bateia.cluster(table, k=2, method="kmeans", lang="pt").plot()
    assert ax.get_title() == "Mapa de 60 linhas e 2 grupos"


def test_a_loaded_model_draws_what_needs_no_rows(found, tmp_path):
    found.save(tmp_path / "model.bateia")
    loaded = bateia.load(tmp_path / "model.bateia")
    for kind in ("map", "silhouette", "dendrogram", "elbow"):
        with pytest.raises(bateia.InputError, match="needs the rows"):
            loaded.plot(kind)
    assert pyplot.get_fignums() == []
    assert words(loaded.plot("profiles")) == words(found.plot("profiles"))


def test_a_kind_that_does_not_apply_says_what_to_do(table):
    rows = np.column_stack([table["age"], table["age"] ** 2])
    whole = bateia.cluster(rows, k=1, method="kmeans")
    for result, kind, advice in [
        (whole, "pie", "profiles"),
        (whole, "outcomes", "outcome="),
        (whole, "silhouette", "k of 2 or more"),
        (bateia.explain(rows, KMeans(2, n_init=1)), "dendrogram", "bateia.cluster"),
    ]:
        with pytest.raises(bateia.InputError, match=advice):
            result.plot(kind)
    assert "1 group" in whole.plot().get_title()


def test_given_segments_show_the_variance_that_they_explain(table):
    found = bateia.explain(table, "left")
    bars = [bar.get_width() for bar in found.plot("importance").patches]
    assert bars == sorted(found.importance()["explained"], reverse=True)


def test_rows_in_no_group_are_named(table):
    rows = {"age": [*table["age"], 300, -300]}
    found = bateia.cluster(rows, method="hdbscan", scale="none")
    assert "in no group" in words(found.plot())
    with pytest.raises(bateia.InputError, match="no elbow"):
        found.plot("elbow")


def test_samples_and_caps_are_said():
    found = bateia.cluster({"x": np.arange(2500.0)}, k=45, method="kmeans", restarts=1)
    said = words(found.plot())
    assert "of the 2,500 rows" in said
    assert "first 40 of the 45 groups" in said


def test_long_labels_stay_apart_and_within_their_lines():
    ask = "On a scale from one to ten, how would you rate the {} of our service today?".format
    labels = wrapped([ask("price"), ask("speed"), "a\x00\nb", "x" * 500], 20, 2)
    assert ("price" in labels[0], "speed" in labels[1], labels[2]) == (True, True, "a b")
    assert all(
        len(line) <= 20 and label.count("\n") < 2 for label in labels for line in label.split("\n")
    )
