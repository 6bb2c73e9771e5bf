from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

import bateia
from tests.association import naive
from tests.association.baskets import STORE, measures_of, sides_of, small, spelled

sizes = st.none() | st.integers(1, 4)


def up_to(most):
    """Small denominators, so that many rules fall exactly on a threshold."""
    return st.fractions(0, most, max_denominator=8)


filters = {
    "min_confidence": up_to(1),
    "min_lift": up_to(2),
    "max_size": st.integers(2, 5),
    "max_antecedent": sizes,
}
thresholds = st.one_of(
    st.fixed_dictionaries({**frequency, "max_consequent": sizes}, optional=filters)
    for frequency in (
        {"min_count": st.integers(1, 3)},
        {"min_support": up_to(Fraction(1, 3))},
        {"min_antecedent_support": up_to(Fraction(1, 2))},
        {"min_antecedent_support": up_to(Fraction(1, 2)), "min_count": st.integers(1, 3)},
    )
)


@given(small, thresholds, st.sampled_from([Fraction, float, str]))
def test_rules_equal_brute_force(baskets, wanted, form):
    typed = {name: form(value) for name, value in wanted.items() if isinstance(value, Fraction)}
    found = measures_of(bateia.rules(baskets, **wanted | typed))
    expected = naive.rules(baskets, **wanted)
    assert found == {
        sides: {name: float(value) for name, value in rule.items()}
        for sides, rule in expected.items()
    }
    merits = [(rule["confidence"], rule["count"], rule["lift"]) for rule in found.values()]
    assert merits == sorted(merits, reverse=True)


@given(small, thresholds, st.randoms(use_true_random=True), st.integers(0, 6))
def test_offers_equal_brute_force(baskets, wanted, random, n):
    found, rules = bateia.rules(baskets, **wanted), naive.rules(baskets, **wanted)
    items = sorted(set().union(*baskets))
    for size in range(len(items) + 1):
        basket = random.sample(items, size)
        best = naive.offers(rules, basket)
        offers = found.recommend(basket, n)
        assert len({offer.item for offer in offers}) == len(offers)
        assert [best[offer.item] for offer in offers] == sorted(best.values(), reverse=True)[:n]
        for item, score, (rule,) in offers:
            assert item in rule["consequent"]
            assert set(rule["antecedent"]) <= set(basket)
            exact = rules[sides_of(rule)]
            assert (exact["confidence"], exact["count"], exact["lift"]) == best[item]
            assert score == rule["confidence"] == float(exact["confidence"])


def test_two_rules_for_one_item_offer_it_once():
    (offer,) = bateia.rules(spelled("ax ax bx bx b"), min_count=2).recommend(["a", "b"])
    assert (offer.item, offer.score, sides_of(offer.because[0])) == ("x", 1, (("a",), ("x",)))


def test_unknown_items_match_no_rule():
    found = bateia.rules(STORE, min_count=1)
    assert found.recommend(["Radio"]) == found.recommend([]) == []
    assert found.recommend(iter(["Radio", None, "TV", "TV"])) == found.recommend(["TV"]) != []


def test_a_basket_is_matched_as_loosely_as_its_source(examples):
    assert bateia.rules(examples / "store.csv", min_count=1).recommend([" tv"])[0].item == "Tablet"
    assert bateia.rules(STORE, min_count=1).recommend(["tv"]) == []


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["TV"], "'TV'"), ([7], "7"), ([["TV"], -1], "n must be"), ([["TV"], 1.5], "n must be")],
)
def test_a_bad_request_for_offers(arguments, cause):
    with pytest.raises(bateia.InputError, match=cause):
        bateia.rules(STORE, min_count=1).recommend(*arguments)
