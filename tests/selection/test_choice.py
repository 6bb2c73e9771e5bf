import json

import numpy as np
import polars as pl
import pytest
from sklearn.datasets import make_circles, make_moons
from sklearn.metrics import silhouette_score

import bateia
from bateia.clustering.methods import METHODS
from bateia.metrics import adjusted_rand_score
from tests.clustering.tables import blobs


def bells_at(centers, each=80):
    truth = np.repeat(range(len(centers)), each)
    return np.random.default_rng(0).normal(np.array(centers)[truth]), truth


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rows", "truth"),
    [
        make_moons(600, noise=0.05, random_state=0),
        make_circles(4000, noise=0.04, factor=0.4, random_state=0),
        make_circles(3000, noise=0.027, factor=1 / 3, random_state=0),
    ],
    ids=["moons", "rings", "rings far apart"],
)
@pytest.mark.parametrize("options", [{}, {"k": 2}])
def test_long_shapes_go_to_single_linkage(rows, truth, options):
    found = bateia.cluster(rows, **options)
    assert (found.method, found.verdict) == ("single", "clear")
    assert adjusted_rand_score(found.labels, truth) == 1
    assert found.predict(rows).tolist() == found.labels.tolist()
    assert found.cut(3).k == 3
    assert found.importance()["importance"].min() > 0.5


def test_a_named_method_or_k_is_kept():
    rows = make_moons(600, noise=0.05, random_state=0)[0]
    assert bateia.cluster(rows, method="kmeans").method == "kmeans"
    assert bateia.cluster(rows, k=3).k == 3
    assert bateia.cluster(rows, k=range(4, 7)).k in range(4, 7)


@pytest.mark.slow
def test_many_groups_are_found():
    rows, truth = bells_at([(9 * (at % 5), 9 * (at // 5)) for at in range(23)])
    found = bateia.cluster(rows)
    assert (found.k, found.verdict) == (23, "clear")
    assert adjusted_rand_score(found.labels, truth) > 0.99


@pytest.mark.slow
def test_near_groups_are_not_lumped():
    found = bateia.cluster(bells_at([(0, 0), (7, 0), (30, 0), (15, 30)], 200)[0], scale="none")
    tried = found.candidates.filter(method="kmeans")
    assert tried.sort("silhouette")["k"][-1] == 3
    assert found.k == 4
    assert "every boundary" in found.to_dict()["reason"]


def test_candidates_compare_four_families_on_one_footing():
    rows = blobs(300, groups=4)[0]
    found = bateia.cluster(rows, scale="none")
    for method in ("kmeans", "kmedoids", "ward", "bisecting"):
        assert set(found.candidates.filter(method=method)["k"]) >= set(range(2, 11))
    ward = bateia.cluster(rows, k=6, method="ward", scale="none")
    expected = silhouette_score(rows, ward.labels), ward.inertia, min(ward.sizes) / 300
    assert found.candidates.filter(method="ward", k=6).row(0)[2:] == pytest.approx(expected)
    facts = found.to_dict()
    assert facts["coarser"]["k"] < found.k < facts["finer"]["k"]


@pytest.mark.slow
@pytest.mark.parametrize("method", ["auto", *METHODS])
def test_every_method_chooses_k_predicts_and_explains(method):
    rows, truth = bells_at([(0, 0), (14, 0), (34, 0)])
    found, again = (bateia.cluster(rows, method=method, scale="none", threads=n) for n in (1, 2))
    assert adjusted_rand_score(found.labels, truth) == 1
    assert found.verdict == "clear"
    assert found.predict(rows + 0.01).tolist() == found.labels.tolist()
    assert found.importance()["importance"].to_list() == pytest.approx([1, 0], abs=0.05)
    assert (found.medoids is None) == ("medoid" not in method)
    assert (found.linkage is not None) == METHODS[found.method].makes_tree
    assert found.to_dict() == again.to_dict()


AWKWARD = {
    "two rows": [[0.0], [1.0]],
    "three distinct rows": [[0.0, 1], [5, 1], [9, 2]] * 20,
    "one rare row": [[0.0, 1]] * 6000 + [[1, 2], [3, 1]],
    "parallel rows": [[1.0, 2], [2, 4], [3, 6], [2, 1], [0, 0]] * 8,
    "nearly equal": [[1e9 + step * 1e-5, step % 3] for step in range(40)],
}


@pytest.mark.slow
@pytest.mark.parametrize("rows", AWKWARD.values(), ids=AWKWARD)
@pytest.mark.parametrize(
    "options",
    [{}, {"metric": "cosine"}, {"metric": "gower"}, {"method": "diana"}, {"method": "bisecting"}],
    ids=str,
)
def test_awkward_tables_give_a_whole_result(rows, options):
    found = bateia.cluster(np.array(rows), scale="none", **options)
    facts = json.loads(json.dumps(found.to_dict(), allow_nan=False))
    assert sum(facts["sizes"]) == len(rows)
    assert min(facts["sizes"]) > 0
    assert found.predict(np.array(rows)).tolist() == found.labels.tolist()


def test_the_command_says_why_and_shows_the_medoids(run, examples):
    code, out, _ = run("cluster", examples / "customers.csv", "--metric", "gower")
    assert code == 0
    for part in ("Chose k", "Coarser", "The row that stands for each group", "diana"):
        assert part in out


def test_a_medoids_date_is_a_date():
    days = pl.date_range(pl.date(2025, 1, 1), pl.date(2025, 1, 3), eager=True)
    found = bateia.cluster(pl.DataFrame({"day": days}), k=1, method="kmedoids", columns="day")
    assert found.to_dict()["medoid_rows"] == [{"day": "2025-01-02"}]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_the_reason_is_true_of_the_candidates_and_other_views_are_far(seed):
    found = bateia.cluster(np.random.default_rng(seed).random((200, 4)), k=range(5, 25))
    tried, facts = found.candidates.filter(method="kmeans"), found._fit.alternatives
    assert tried.sort("silhouette").row(-1)[1:3] == (found.k, pytest.approx(found.silhouette))
    assert not facts["coarser"] or facts["coarser"]["k"] <= found.k / 1.5
    assert not facts["finer"] or facts["finer"]["k"] >= found.k * 1.5


def test_combinations_of_categories_are_not_dozens_of_groups(data):
    columns = "tenure,MonthlyCharges,Contract,InternetService"
    found = bateia.cluster(data("tables/telco.csv"), columns=columns)
    assert found.k <= 10
    assert "a k over 10 counts only if" in str(found._fit.reason)
