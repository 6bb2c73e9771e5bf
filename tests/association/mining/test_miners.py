import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mlxtend import frequent_patterns
from mlxtend.preprocessing import TransactionEncoder

import bateia
from tests.association import naive
from tests.association.baskets import (
    any_shape,
    counts_of,
    each_miner,
    measures_of,
    shop,
    small,
    spelled,
)

counts = st.sampled_from([1, 2, 3, 5, 12, 40])


@each_miner
@given(any_shape, counts, st.none() | st.integers(1, 5))
def test_itemsets_equal_brute_force(algorithm, baskets, min_count, max_size):
    found = bateia.itemsets(baskets, min_count=min_count, max_size=max_size, algorithm=algorithm)
    assert counts_of(found) == naive.itemsets(baskets, min_count, max_size)
    rows = found.table.rows()
    assert rows == sorted(rows, key=lambda row: (len(row[0]), -row[1]))
    assert all(support == pytest.approx(count / len(baskets)) for _, count, support in rows[:20])


@each_miner
def test_a_long_basket_among_several_blocks(algorithm):
    baskets = [*shop(0, 20_000, 200, 6, 5000), *[list(range(199, -1, -1))] * 3]
    found = bateia.itemsets(baskets, min_count=4, max_size=2, algorithm=algorithm)
    assert counts_of(found) == naive.itemsets(baskets, 4, 2)


@pytest.mark.slow
@each_miner
@pytest.mark.parametrize("seed", range(3))
def test_itemsets_and_rules_equal_mlxtend(algorithm, seed):
    baskets = shop(seed, 999, 25, 12, 400)
    encoder = TransactionEncoder().fit(baskets)
    flags = pd.DataFrame(encoder.transform(baskets), columns=encoder.columns_)
    # Thresholds that no ratio of these counts equals, since mlxtend rounds at the boundary.
    support, confidence = 0.0205, 0.500001
    itemsets = frequent_patterns.fpgrowth(flags, support, use_colnames=True)
    assert counts_of(bateia.itemsets(baskets, min_support=support, algorithm=algorithm)) == {
        tuple(sorted(row.itemsets)): round(row.support * 1000) for row in itemsets.itertuples()
    }

    theirs = frequent_patterns.association_rules(itemsets, 1000, min_threshold=confidence)
    ours = measures_of(
        bateia.rules(
            baskets,
            min_support=support,
            min_confidence=confidence,
            max_consequent=None,
            algorithm=algorithm,
        )
    )
    assert len(ours) == len(theirs) > 100
    for row in theirs.rename(columns=lambda name: name.replace(" ", "_")).to_dict("records"):
        rule = ours[tuple(sorted(row["antecedents"])), tuple(sorted(row["consequents"]))]
        del rule["count"]
        assert rule == pytest.approx({name: row[name] for name in rule})


@given(small, counts)
def test_apriori_counts_only_what_its_subsets_allow(baskets, min_count):
    stats = bateia.itemsets(baskets, min_count=min_count, algorithm="apriori").stats
    assert stats["candidates"] == naive.apriori_candidates(baskets, min_count)
    assert stats["passes"] == len(stats["candidates"])


def test_apriori_prunes_what_it_joins():
    baskets = spelled("abc abc ad ad b b c c d d d")
    stats = bateia.itemsets(baskets, min_count=2, algorithm="apriori").stats
    assert stats == {"passes": 3, "joined": [4, 6, 3], "candidates": [4, 6, 1]}


def test_apriori_on_groceries(data):
    found = bateia.itemsets(data("baskets/groceries.csv"), min_count=99, algorithm="apriori")
    assert len(found) == 333
    assert found.stats["passes"] == 4
    assert found.stats["candidates"] == [169, 3828, 576, 6]


def test_passes_over_equal_baskets():
    baskets = spelled("abcdef abcdef")
    assert bateia.itemsets(baskets, min_count=2, algorithm="apriori").stats["passes"] == 6
    assert bateia.itemsets(baskets, min_count=2).stats == {"passes": 2, "intersections": 0}


@each_miner
def test_threads_do_not_change_the_answer(algorithm):
    baskets = shop(1, 20_000, 150, 7, 8000)
    for mine in (bateia.itemsets, bateia.rules):
        one, two = (mine(baskets, min_count=4, algorithm=algorithm, threads=n) for n in (1, 2))
        assert len(one) > 40_000
        assert one.table.equals(two.table)
        assert (one.stats, one.notes) == (two.stats, two.notes)


def test_both_miners_give_the_same_tables_row_for_row():
    baskets = shop(2, 20_000, 60, 10, 3000)
    for mine in (bateia.itemsets, bateia.rules):
        tables = [mine(baskets, min_count=9, algorithm=name).table for name in ("auto", "apriori")]
        assert tables[0].equals(tables[1])
