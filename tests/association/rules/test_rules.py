from fractions import Fraction
from math import inf, isnan

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bateia
from tests.association import naive
from tests.association.baskets import STORE, measures_of, shop, sides_of, small, spelled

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


@settings(max_examples=40)
@given(small, thresholds, st.data())
def test_required_items_filter_the_rules(baskets, wanted, data):
    items = data.draw(st.permutations(sorted(set().union(*baskets))))
    left, right = items[: data.draw(st.integers(0, 1))], items[1 : data.draw(st.integers(1, 2))]
    found = bateia.rules(baskets, antecedent=left, consequent=right, **wanted)
    assert set(measures_of(found)) == {
        (a, b) for a, b in naive.rules(baskets, **wanted) if {*left} <= {*a} and {*right} <= {*b}
    }


def test_required_items_make_room_for_themselves():
    found = bateia.rules(spelled("abcd abcd a"), consequent=["b", "c", "d"], significant=False)
    assert list(measures_of(found)) == [(("a",), ("b", "c", "d"))]


def test_a_prefix_keeps_a_side_to_its_items():
    visits = [["saw:a", "saw:b", "got:a", "got:b"]] * 2
    found = bateia.rules(visits, min_count=2, antecedent="saw:*", consequent="got:*")
    lefts = [("saw:a",), ("saw:b",), ("saw:a", "saw:b")]
    assert set(measures_of(found)) == {(a, (b,)) for a in lefts for b in ("got:a", "got:b")}


def test_an_items_own_name_comes_before_commas_and_stars():
    baskets = [["a,b", "a*", "a", "b"]]
    for name in ("a,b", "a*"):
        found = bateia.rules(baskets, min_count=1, max_size=2, antecedent=name)
        assert {left for left, _ in measures_of(found)} == {(name,)}


@pytest.mark.parametrize("asked", [{}, {"min_count": 5}])
def test_top_keeps_the_first_rules_and_says_so(examples, asked):
    whole, top = (bateia.rules(examples / "bakery.csv", top=n, **asked) for n in (None, 3))
    assert top.table.equals(whole.table.head(3))
    assert f"first 3 of {len(whole):,}" in " ".join(top.notes)


def test_tested_rules_offer_by_confidence(examples):
    found = bateia.rules(examples / "bakery.csv")
    scores = [offer.score for offer in found.recommend(["cheese", "butter", "pastry", "soda"])]
    assert len(scores) > 2
    assert scores == sorted(scores, reverse=True)


def test_further_measures_by_hand():
    table = bateia.rules(spelled("ab ab ab a a b c c c c"), min_count=3).measures()
    assert table.select("jaccard", "cosine", "kulczynski", "imbalance", "odds_ratio", "zhang").row(
        1
    ) == pytest.approx((3 / 6, 3 / 20**0.5, (3 / 5 + 3 / 4) / 2, 1 / 6, 3 * 4 / 2, 2 / 3))


def test_further_measures_at_their_edges():
    found = bateia.rules(spelled("abx abx x"), min_count=2, max_size=2)
    rules = {sides_of(rule): rule for rule in found.measures("odds_ratio", "zhang").to_dicts()}
    assert rules[("a",), ("b",)]["odds_ratio"] == inf
    assert isnan(rules[("x",), ("a",)]["odds_ratio"])
    assert rules[("x",), ("a",)]["zhang"] == 0
    assert found.measures("zhang", "lift").columns == [*found.table.columns, "zhang"]
    with pytest.raises(bateia.InputError, match="jaccard"):
        found.measures("merit")


def test_further_measures_equal_mlxtends():
    patterns = pytest.importorskip("mlxtend.frequent_patterns")
    baskets = shop(0, 300, 7, 6, 200)
    held = pd.DataFrame([[item in basket for item in range(7)] for basket in baskets])
    theirs = patterns.association_rules(patterns.apriori(held, 0.02), min_threshold=0)
    ours = bateia.rules(baskets, min_support=0.02, max_consequent=None).measures().to_dicts()
    assert len(ours) == len(theirs) > 50
    measures = {tuple(map(frozenset, sides_of(rule))): rule for rule in ours}
    for rule in theirs.itertuples():
        mine = measures[rule.antecedents, rule.consequents]
        assert (mine["jaccard"], mine["kulczynski"], mine["zhang"]) == pytest.approx(
            (rule.jaccard, rule.kulczynski, rule.zhangs_metric)
        )
