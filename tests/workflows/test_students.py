"""The worked example of leave-one-out importance, on Cortez and Silva's students."""

import pandas as pd
import pytest
from sklearn.preprocessing import MinMaxScaler

import bateia
from bateia.estimators import KMeans
from bateia.metrics import adjusted_rand_score, silhouette_score

EXPECTED = {
    "age": (-0.0519918, 0),
    "health": (0.0604674, 0.9995376),
    "absences": (-0.0312909, 0),
    "G1": (-0.0257464, 0),
    "G2": (-0.0257829, 0),
    "G3": (-0.0316342, 0),
}


@pytest.mark.parametrize("seed", range(8))
def test_health_alone_makes_the_split(data, seed):
    path = data("tables/student-por.csv")
    found = bateia.cluster(
        path, columns=list(EXPECTED), scale="minmax", k=2, method="kmeans", seed=seed
    )
    assert found.sizes == [357, 292]
    assert found.inertia == pytest.approx(98.453041, abs=1e-6)
    assert found.silhouette == pytest.approx(0.3642465, abs=1e-7)
    assert found.silhouette_interval is None
    figures = {
        row["feature"]: (row["impact"], row["importance"]) for row in found.importance().to_dicts()
    }
    assert figures == {name: pytest.approx(pair, abs=1e-7) for name, pair in EXPECTED.items()}


def test_a_scikit_learn_script_runs_with_our_imports(data):
    students = pd.read_csv(data("tables/student-por.csv"), sep=";")[list(EXPECTED)]
    scaled = pd.DataFrame(MinMaxScaler().fit_transform(students), columns=students.columns)
    model = KMeans(n_clusters=2, random_state=26).fit(scaled)
    without_age = KMeans(n_clusters=2, random_state=26).fit_predict(scaled.drop(columns="age"))
    assert silhouette_score(scaled, model.labels_) == pytest.approx(0.3642465, abs=1e-7)
    assert adjusted_rand_score(model.labels_, without_age) == 1
