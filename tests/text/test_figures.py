import pytest

from bateia.text import in_language, say
from bateia.text.figures import figure, figures, percent, percents


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([-23.512, -23.548, -23.531, -3.7], ["-23.51", "-23.55", "-23.53", "-3.700"]),
        ([1960.0, 1975.5, None], ["1960", "1975.5", ""]),
        ([1960.0, 25_000.0], ["1,960", "25,000"]),
        ([70.31, 92.26, 70.31], ["70.3", "92.3", "70.3"]),
        ([0.1 + 0.2, 0.3], ["0.300", "0.300"]),
        ([None], [""]),
    ],
)
def test_figures_have_the_digits_that_tell_them_apart(values, expected):
    assert figures(values) == expected


@pytest.mark.parametrize(
    ("shares", "expected"),
    [
        ([0.001, 0.004, 0.0], ["0.1%", "0.4%", "0%"]),
        ([0.0012, 0.0014, 0.009], ["0.12%", "0.14%", "0.90%"]),
        ([0.192, 0.194, 0.5, None], ["19%", "19%", "50%", ""]),
        ([0.192, 0.194], ["19.2%", "19.4%"]),
    ],
)
def test_shares_have_the_digits_that_tell_them_apart(shares, expected):
    assert percents(shares) == expected


def test_a_tiny_rate_is_not_zero_and_zero_has_no_minus_sign():
    assert (percent(2e-7), figure(-0.0), percent(-0.0)) == ("0.00002%", "0", "0%")
    with in_language("pt"):
        assert say("format.signed", value=-1e-5) == "+0,000"
        assert say("format.score", value=-1e-5) == "0,00"


def test_nearly_all_is_not_all_at_any_number_of_digits():
    assert percents([0.9991, 0.9996]) == ["99.91%", "99.96%"]
    assert [percent(0.999996, more) for more in (0, 1, 2)] == ["99.9%", "99.9%", "99.99%"]
