"""Every miner and kind gives the same answer, and each does the work that marks it out."""

import gzip
from itertools import islice

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bateia
from bateia import LimitError, Limits
from bateia.association.mining.eclat import bottom_up, cliques
from bateia.association.mining.kinds import KINDS
from bateia.association.mining.levelwise import dhp, dic, partition
from bateia.association.mining.miners import MINERS
from bateia.runtime.workers import Workers
from bateia.tables.baskets.loading import BasketReading
from bateia.workflows.steps.mining import open_baskets
from tests.association import naive
from tests.association.baskets import any_shape, counts_of, shop, spelled

every_miner = pytest.mark.parametrize("algorithm", MINERS)
counts = st.sampled_from([1, 2, 3, 5, 12, 40])
caps = st.none() | st.integers(1, 5)
OVERLAPPING = spelled("abcd abcd aefg aefg bcd bcd bcd efg efg efg")


def run_tuned(miner, baskets, min_count, taxonomy=None, **tuning):
    """The number of itemsets and the counters, with settings that users cannot give."""
    with Workers() as workers:
        shop = open_baskets(baskets, BasketReading(), taxonomy, Limits(), workers)
        job = shop.mining.job(min_count, None)
        found, stats = miner.mine(job, **tuning)
    return stats | {"itemsets": len(found)}


def shows(stats, **expected):
    assert {name: stats[name] for name in expected} == expected


def work(baskets, min_count, algorithm, kind="all"):
    found = bateia.itemsets(baskets, min_count=min_count, algorithm=algorithm, kind=kind)
    return found.stats | {"itemsets": len(found)}


@settings(max_examples=40)
@given(any_shape, counts, caps)
def test_every_miner_equals_brute_force(baskets, min_count, max_size):
    expected = naive.itemsets(baskets, min_count, max_size)
    tables = []
    for algorithm in MINERS:
        found = bateia.itemsets(
            baskets, min_count=min_count, max_size=max_size, algorithm=algorithm
        )
        tables.append(found.table)
        assert tables[-1].equals(tables[0]), algorithm
    assert counts_of(found) == expected


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["closed", "maximal"])
@settings(max_examples=60)
@given(any_shape, counts, caps, st.sampled_from(MINERS))
def test_kinds_equal_brute_force(kind, baskets, min_count, max_size, other):
    expected = naive.of_kind(naive.itemsets(baskets, min_count), kind)
    expected = {items: n for items, n in expected.items() if len(items) <= (max_size or 99)}
    for algorithm in {"auto", other} | ({"maxeclat", "maxclique"} if kind == "maximal" else set()):
        found = bateia.itemsets(
            baskets, min_count=min_count, max_size=max_size, kind=kind, algorithm=algorithm
        )
        assert counts_of(found) == expected, algorithm


@pytest.mark.slow
@every_miner
def test_rules_and_counters_do_not_depend_on_miner_or_threads(algorithm):
    baskets = shop(2, 20_000, 40, 8, 3000)
    asked = {"min_count": 45, "max_consequent": None}
    one, two = (bateia.rules(baskets, algorithm=algorithm, threads=n, **asked) for n in (1, 2))
    assert len(one) > 1000
    assert one.table.equals(bateia.rules(baskets, **asked).table)
    assert one.table.equals(two.table)
    assert one.stats == two.stats


@every_miner
@pytest.mark.parametrize("kind", KINDS)
def test_nothing_frequent(algorithm, kind):
    found = bateia.itemsets(OVERLAPPING, min_count=99, kind=kind, algorithm=algorithm)
    assert len(found) == len(found.table) == 0
    assert "Try a lower" in found.notes[-1]


@every_miner
def test_thirty_equal_items_are_refused_with_a_way_out(algorithm):
    with pytest.raises(LimitError, match=r"max_size.*closed or maximal"):
        bateia.itemsets([range(30)] * 2, min_count=2, algorithm=algorithm)


@every_miner
def test_long_baskets_that_differ_are_refused_too(algorithm):
    limits = Limits(itemsets=20_000)
    with pytest.raises(LimitError):
        bateia.itemsets([range(30), range(31)], min_count=2, algorithm=algorithm, limits=limits)


@pytest.mark.parametrize(
    ("algorithm", "kind"),
    [("auto", "closed"), ("auto", "maximal"), ("maxeclat", "maximal"), ("maxclique", "maximal")],
)
@pytest.mark.parametrize("items", [30, 300])
def test_long_equal_baskets_are_one_itemset(algorithm, kind, items):
    found = bateia.itemsets([range(items)] * 2, min_count=2, kind=kind, algorithm=algorithm)
    assert counts_of(found) == {tuple(range(items)): 2}


def test_maximal_sets_are_found_among_billions_of_closed_ones():
    baskets = [set(range(40)) - {gap} for gap in range(40)]
    assert len(bateia.itemsets(baskets, min_count=2, kind="maximal")) == 40 * 39 // 2
    with pytest.raises(LimitError):
        bateia.itemsets(baskets, min_count=2, kind="closed", limits=Limits(itemsets=100_000))


def test_kind_is_named_and_checked(run, write):
    path = write("a,b,c\na,b\na,b\nc\n")
    code, shown, notes = run("itemsets", path, "--min-count=2", "--kind=maximal", "--max-size=1")
    assert (code, "1 maximal itemset is" in shown, "left out" in notes) == (0, True, True)
    code, _, error = run("itemsets", path, "--kind=open")
    assert (code, "all, closed, maximal" in error) == (2, True)


def test_dhp_hashes_and_trims():
    baskets = spelled("acd bce abce be")
    stats = run_tuned(dhp, baskets, 2, buckets=7, multiplier=10, few=0)
    shows(stats, candidates=[5, 4, 1], rejected_by_hash=[0, 2, 0], baskets_read=[4, 4, 2])
    shows(run_tuned(dhp, baskets, 2, buckets=1), candidates=[5, 6, 1], baskets_read=[4, 4, 2])


def test_dhp_gives_up_a_table_that_a_long_basket_would_flood(monkeypatch):
    monkeypatch.setattr(dhp, "_MOST_SUBSETS", 3)
    shows(work(spelled("acd bce abce be"), 2, "dhp"), candidates=[5, 6, 1], itemsets=9)


def test_partition_counts_false_candidates():
    shows(
        work(spelled("abcd abcd ef ef abcd abcd g h"), 4, "partition"),
        passes=2,
        local_itemsets=[18, 15],
        false_candidates=3,
        itemsets=15,
    )


def test_partition_takes_fewer_slices_of_sorted_baskets():
    baskets = spelled("abcdefghij abcdefghij x x x x y y")
    found = bateia.itemsets(baskets, min_count=4, algorithm="partition", limits=Limits(itemsets=99))
    assert counts_of(found) == {("x",): 4}
    shows(found.stats, passes=3, local_thresholds=[4])


def test_dic_shares_passes_between_sizes():
    baskets = [list("abc")] * 8
    shows(run_tuned(dic, baskets, 2, block_size=2), blocks_read=6, passes=1.5, most_sizes_at_once=3)
    shows(run_tuned(dic, baskets, 2, block_size=8), passes=3, candidates=[3, 3, 1])


def test_eclat_neither_prunes_nor_skips():
    shows(work(spelled("abc abc ad ad b b c c d d d"), 2, "eclat"), intersections=3)
    shows(work(spelled("abcdef abcdef"), 2, "eclat"), itemsets=63, intersections=42, passes=2)


def test_maxeclat_chains():
    shows(work(spelled("abcdef abcdef"), 2, "maxeclat", "maximal"), records=5, intersections=10)


def test_one_fixture_separates_the_four_vertical_miners():
    shows(work(OVERLAPPING, 2, "eclat"), intersections=19, clusters=3, largest_cluster=7)
    shows(work(OVERLAPPING, 2, "maxeclat"), intersections=18, maximal=2)
    shows(work(OVERLAPPING, 2, "clique"), intersections=10, clusters=4, largest_cluster=4)
    shows(work(OVERLAPPING, 2, "maxclique"), intersections=6, clusters=4, itemsets=29)


@pytest.mark.parametrize(
    ("module", "bound"), [(cliques, "_MOST_CLIQUES"), (bottom_up, "_TABLE_WORDS")]
)
def test_clique_searches_a_class_whole_past_its_bounds(monkeypatch, module, bound):
    monkeypatch.setattr(module, bound, 1)
    shows(work(OVERLAPPING, 2, "clique"), intersections=19, itemsets=29)


def test_counters_on_groceries(data):
    # As typed: the hash and the ties follow the order of the names.
    lines = data("baskets/groceries.csv").read_text().splitlines()
    baskets = [line.split(",") for line in lines]
    stats = run_tuned(dhp, baskets, 99, buckets=4093, multiplier=257, few=0)
    shows(stats, candidates=[169, 567, 79], itemsets=333)
    assert (stats["baskets_read"][2], stats["items_read"][2]) == (3797, 21_409)
    stats = run_tuned(partition, baskets, 99, slices=4)
    shows(stats, local_itemsets=[354, 406, 291, 343], false_candidates=154)
    stats = run_tuned(dic, baskets, 99, block_size=1000)
    shows(stats, blocks_read=27, baskets_read=26_670, candidates=[169, 3828, 576, 6])
    shows(work(baskets, 99, "eclat"), clusters=40, intersections=585)
    shows(work(baskets, 99, "maxeclat"), intersections=630, records=247, subsets_counted=90)
    shows(work(baskets, 99, "clique"), clusters=42, intersections=582, table_hits=64)
    shows(work(baskets, 99, "maxclique"), intersections=693, records=247, maximal=243)


@every_miner
def test_kinds_on_groceries(data, algorithm):
    asked = {"min_support": 0.001, "algorithm": algorithm}
    found = [bateia.itemsets(data("baskets/groceries.csv"), kind=kind, **asked) for kind in KINDS]
    assert list(map(len, found)) == [13_492, 13_464, 7794]


@pytest.mark.parametrize(
    ("name", "min_count"),
    [
        ("retail", 25),
        ("T10I4D100K", 60),
        ("chess", 2700),
        ("mushroom", 3300),
        ("connect", 9_950),
    ],
)
def test_the_heads_of_real_files_equal_pyfim(data, name, min_count):
    fim = pytest.importorskip("fim")
    with gzip.open(data(f"baskets/{name}.dat.gz"), "rt") as file:
        # PyFIM omits what is in every basket, so one basket is apart.
        baskets = [[-1], *(list(map(int, line.split())) for line in islice(file, 10_000))]
    for kind, target in zip(KINDS, "scm", strict=True):
        theirs = fim.fpgrowth(baskets, target=target, supp=-min_count)
        expected = {tuple(sorted(items)): count for items, count in theirs}
        for algorithm in MINERS if kind == "all" else ["auto"]:
            found = bateia.itemsets(baskets, min_count=min_count, kind=kind, algorithm=algorithm)
            assert counts_of(found) == expected, (algorithm, kind)
