"""One more row does not change how the others are prepared by much."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bateia
from bateia.metrics import adjusted_rand_score
from bateia.tables.preparing.scaling import Scaling, fit_scaling

ROWS = 500
COLUMNS = {
    "bell": lambda random, _: random.normal(50, 10, ROWS),
    "skewed": lambda random, degree: random.lognormal(3, 0.2 + 1.5 * degree, ROWS),
    "profit": lambda random, degree: random.lognormal(3, 0.2 + 1.5 * degree, ROWS) - 8,
    "debits": lambda random, degree: -random.lognormal(3, 0.2 + 1.5 * degree, ROWS),
    "refunds": lambda random, degree: np.r_[
        random.lognormal(3, 1.5, ROWS), [-900] * int(6 * degree)
    ],
    "flag": lambda random, degree: 1.0 * (random.random(ROWS) < 0.1 + 0.4 * degree),
    "counts": lambda random, degree: np.minimum(random.geometric(0.4, ROWS), 7 + int(6 * degree)),
    "mostly zero": lambda random, _: random.lognormal(3, 1, ROWS) * (random.random(ROWS) < 0.3),
}


@pytest.mark.parametrize("column", COLUMNS.values(), ids=COLUMNS)
@given(
    seed=st.integers(0, 999),
    degree=st.floats(0, 1),
    extra=st.sampled_from([-1e9, -200, -0.01, 0.5, 2, 15, 99, 130, 400, 1e9]),
)
def test_the_scaled_values_hardly_move(column, seed, degree, extra):
    values = column(np.random.default_rng(seed), degree).astype(float)
    before = fit_scaling(values, "auto").apply(values)
    after = fit_scaling(np.append(values, extra), "auto").apply(values)
    assert np.std(after - before) < 0.2 * np.std(before)


@given(power=st.sampled_from([0, 0.01, 0.5, 0.99]), value=st.floats(-1e6, 1e6))
def test_reshaping_against_its_formula_and_undone(power, value):
    scaling = Scaling(log_unit=20.0, power=power, signed=True)
    grown = 1 + abs(value) / 20
    size = (grown**power - 1) / power if power else np.log(grown)
    scaled = scaling.apply(np.array([value]))
    assert scaled.item() == pytest.approx(np.sign(value) * size, abs=1e-9)
    assert scaling.undo(scaled).item() == pytest.approx(value, rel=1e-9, abs=1e-9)


def test_a_model_of_version_1_counts_negative_values_as_zero():
    assert Scaling(log_unit=20.0).apply(np.array([-5.0])).tolist() == [0]


@pytest.fixture
def customers():
    random = np.random.default_rng(0)
    orders = np.ceil(random.lognormal(0.8, 1, 2000))
    return pl.DataFrame(
        {
            "customer": np.arange(2000) + 12000,
            "recency": np.round(random.exponential(90, 2000) / orders**0.3),
            "frequency": orders,
            "revenue": np.round(orders * random.lognormal(5.5, 0.7, 2000)),
        }
    ).cast(pl.Int64)


@pytest.mark.parametrize(
    "extra", ["14000,9,1,-0.01", "12005,9,1,80", "99999,9,1,80", "14000,05,1,80", "14000,1e6,1,80"]
)
def test_the_groups_stay(customers, write, extra):
    before = bateia.cluster(write(customers.write_csv()), k=4, method="kmeans")
    after = bateia.cluster(write(customers.write_csv() + extra), k=4, method="kmeans")
    assert after.preparation["role"].to_list() == ["ignored", "numeric", "numeric", "numeric"]
    assert "logarithm" in after.preparation["action"][-1]
    assert adjusted_rand_score(before.labels, after.labels[:-1]) > 0.95


def test_a_column_fades_out_as_it_nears_half_empty(customers):
    def action(blanks):
        holed = customers.with_columns(customers["recency"].clone().scatter(range(blanks), None))
        found = bateia.cluster(holed, k=2, method="kmeans")
        return found.preparation["action"][1], " ".join(found.notes)

    assert "weighted" not in action(800)[0]
    assert "weighted by 0.005" in action(1000)[0]
    assert "less weight to recency" in action(1000)[1]
    assert action(1001)[0] == "over half empty"
