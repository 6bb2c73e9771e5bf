import json

import numpy as np
import polars as pl
import pytest
from scipy.cluster.hierarchy import fcluster
from sklearn.datasets import make_circles, make_moons
from sklearn.metrics import silhouette_score

import bateia
from bateia.clustering.base import FitConfig
from bateia.clustering.methods import METHODS
from bateia.clustering.metric import Metric
from bateia.metrics import adjusted_rand_score
from bateia.runtime.workers import Workers
from bateia.selection.stable_k import stable_k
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


@pytest.mark.slow
def test_two_near_pairs_are_four_groups():
    centers = np.zeros((4, 5))
    centers[:, 0] = 0, 5.5, 20, 25.5
    rows, truth = bells_at(centers, 100)
    assert adjusted_rand_score(bateia.cluster(rows, scale="none").labels, truth) > 0.95


def test_candidates_compare_the_families_on_one_footing():
    rows = blobs(300, groups=4)[0]
    found = bateia.cluster(rows, scale="none")
    for method in ("kmeans", "kmedoids", "ward", "bisecting", "mixture", "spectral", "genie"):
        assert set(found.candidates.filter(method=method)["k"]) >= set(range(2, 9))
    ward = bateia.cluster(rows, k=6, method="ward", scale="none")
    expected = silhouette_score(rows, ward.labels), ward.inertia, min(ward.sizes) / 300
    assert found.candidates.filter(method="ward", k=6).row(0)[2:5] == pytest.approx(expected)
    facts = found.to_dict()
    assert 1.5 * facts["coarser"]["k"] <= found.k <= facts["finer"]["k"] / 1.5
    assert found.candidates.filter(method="kmeans", k=4)["support"][0] == found.agreement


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
    assert found.method in ("kmeans", "mixture")


def slanted_bars(seed=0):
    """Three long, touching groups with one covariance, which k-means cuts across."""
    random = np.random.default_rng(seed)
    truth = np.repeat(range(3), 200)
    rows = random.normal(size=(600, 4)) + 1.5 * random.normal(size=(600, 1))
    rows[:, :2] += np.outer(truth, [3.5, -3.5])
    return rows, truth


@pytest.mark.slow
@pytest.mark.parametrize("options", [{}, {"k": 3}, {"method": ["kmeans", "mixture"]}], ids=str)
def test_slanted_groups_go_to_a_mixture(options):
    rows, truth = slanted_bars()
    found = bateia.cluster(rows, **options)
    assert found.method == "mixture"
    assert adjusted_rand_score(found.labels, truth) > 0.9
    assert "A mixture does better here than k-means" in str(found._fit.reason)


@pytest.mark.parametrize(
    "options", [{"init": "random"}, {"restarts": 3}, {"max_iter": 50}, {"k": range(2, 5)}], ids=str
)
def test_starts_or_a_range_mean_kmeans(options):
    found = bateia.cluster(slanted_bars()[0], **{"k": 3} | options)
    assert (found.method, found.agreement, found.close_call) == ("kmeans", None, False)
    assert found.candidates["support"].is_null().all()


@pytest.mark.slow
@pytest.mark.parametrize("k", ["auto", 3])
def test_with_no_natural_groups_it_is_kmeans(k):
    found = bateia.cluster(np.exp(np.random.default_rng(0).normal(size=(300, 3))), k=k)
    assert (found.verdict, found.method) == ("none", "kmeans")
    assert 3 <= found.k <= 6
    assert 0 < found.agreement < 0.75


@pytest.mark.parametrize("methods", [["kmedoids", "ward"], "ward, kmedoids"], ids=str)
def test_a_list_limits_the_choice_and_the_candidates(methods):
    found = bateia.cluster(slanted_bars()[0], k=3, method=methods)
    assert set(found.candidates["method"]) == {"ward", "kmedoids"}
    assert found.method in ("ward", "kmedoids")
    assert found.predict(slanted_bars()[0]).tolist() == found.labels.tolist()


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"method": []}, "method must be one of"),
        ({"method": ["kmeans", "auto"]}, "method must be one of"),
        ({"method": ["kmeans", 3]}, "method must be one of"),
        ({"method": ["kmeans", "hdbscan"]}, "Ask for it alone"),
        ({"method": ["kmedoids", "ward"], "metric": "gower"}, "ward works with means"),
    ],
    ids=str,
)
def test_a_bad_list_of_methods(options, said):
    with pytest.raises(bateia.InputError, match=said):
        bateia.cluster(slanted_bars()[0], **options)


def ratings_and_a_category():
    random = np.random.default_rng(0)
    ratings = np.rint(random.normal(3, 0.8, (400, 4)) + random.choice([-1, 1], (400, 1)))
    return pl.DataFrame(ratings.clip(1, 5)).with_columns(shop=random.choice(list("abc"), 400))


IN_ANY_ORDER = {
    "ratings": ratings_and_a_category,
    "no groups": lambda: pl.DataFrame(np.random.default_rng(0).random((300, 3))),
    "slanted": lambda: pl.DataFrame(slanted_bars()[0]),
    "sampled rings": lambda: pl.DataFrame(make_circles(3500, noise=0.05, random_state=0)[0]),
}


@pytest.mark.slow
@pytest.mark.parametrize("make", IN_ANY_ORDER.values(), ids=IN_ANY_ORDER)
def test_the_order_of_the_rows_changes_nothing(make):
    table = make()
    order = np.random.default_rng(1).permutation(len(table))
    found, shuffled = bateia.cluster(table), bateia.cluster(table[order])
    assert adjusted_rand_score(found.labels[order], shuffled.labels) == 1
    assert (found.verdict, found.method) == (shuffled.verdict, shuffled.method)


@pytest.mark.slow
def test_the_tree_of_a_chosen_method_has_its_leaves_in_input_order():
    rows = make_moons(300, noise=0.04, random_state=0)[0]
    found = bateia.cluster(rows)
    assert adjusted_rand_score(fcluster(found.linkage, 2, "maxclust"), found.labels) == 1


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_a_category_does_not_split_the_examples_groups(examples, seed):
    found = bateia.cluster(examples / "customers.csv", seed=seed)
    assert (found.k, found.method, found.close_call) == (4, "kmeans", False)
    assert found.agreement > 0.9


@pytest.mark.slow
def test_latent_classes_are_found_beside_a_column_of_noise():
    random = np.random.default_rng(0)
    truth = random.integers(3, size=500)
    answers = np.where(
        random.random((500, 8)) < 0.7, truth[:, None], random.integers(3, size=(500, 8))
    )
    table = pl.DataFrame(np.array(list("abc"))[answers]).with_columns(age=random.normal(40, 9, 500))
    found = bateia.cluster(table)
    assert found.verdict == "weak"
    assert adjusted_rand_score(found.labels, truth) > 0.9


def test_a_close_call_is_said_saved_and_shown(run, data, tmp_path):
    model, page = tmp_path / "model.bateia", tmp_path / "page.html"
    out = run("cluster", data("tables/mall.csv"), "--save", model, "--report", page)[1]
    loaded = bateia.load(model)
    assert loaded.close_call is loaded.to_dict()["close_call"] is True
    for text in (" ".join(out.split()), page.read_text(encoding="utf-8")):
        for part in (
            "close call",
            "each other method at its best",
            f"({loaded.agreement:.2f}, on a",
        ):
            assert part in text


# The weights were fitted with these tables in view, so this guards against a fall and no more.
FLOORS = {
    "real": ("seeds wine27 swiss-banknotes dermatology", 0.75),
    "shapes": ("r15 spiral lsun", 0.9),
}


@pytest.mark.parametrize("folder", FLOORS)
def test_known_classes_are_found(data, folder):
    names, floor = FLOORS[folder]
    tables = [pl.read_csv(data(f"known-groups/{folder}/{name}.csv.gz")) for name in names.split()]
    scores = [
        adjusted_rand_score(table["label"].to_list(), bateia.cluster(table.drop("label")).labels)
        for table in tables
    ]
    assert np.mean(scores) > floor


def test_a_resample_with_fewer_directions_than_groups_is_no_error():
    rows = np.eye(6)[[*np.arange(59) % 5, 5]] * np.arange(1, 61)[:, None]
    config = FitConfig(metric=Metric("cosine"))
    assert stable_k(METHODS["spectral"], config, rows, range(3, 7), Workers.inline())[0] == 5
