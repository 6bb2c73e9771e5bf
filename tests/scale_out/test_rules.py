import json

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import bateia
from bateia.association.mining import budget
from bateia.runtime.distributed import dask_blocks
from bateia.scale_out import slices
from bateia.tables.parts import chunks
from tests.association.rules.test_table_rows import as_baskets, survey


@pytest.fixture(scope="module")
def baskets():
    """Synthetic. Sorted by season, so that each stretch has favourites of its own."""
    random = np.random.default_rng(0)
    popularity = 1 / np.arange(5, 65)
    made = []
    for number in range(6000):
        basket = set(random.choice(60, random.integers(1, 7), p=popularity / popularity.sum()))
        if random.random() < 0.3:
            basket |= {60 + number // 1000, 61 + number // 1000}
        made.append(sorted(map(int, basket)))
    return made


@pytest.fixture
def folder(baskets, in_parts):
    return in_parts(pl.DataFrame({"items": baskets}), [1, 3, 3, 1000, 1010, 4000])


def same(found, alone, **how):
    assert len(alone)
    assert_frame_equal(found.table, alone.table, **how)


@pytest.mark.parametrize("room", [10**6, 4000])
@pytest.mark.parametrize(
    "options",
    [
        {"min_support": 0.02},
        {"min_count": 3},
        {"min_count": 50, "algorithm": "partition"},
        {"min_count": 30, "kind": "closed"},
        {"min_count": 30, "kind": "maximal", "max_size": 2},
        {"min_count": 9, "taxonomy": {item: 100 + item % 5 for item in range(40)}},
        {"min_count": 200, "taxonomy": {item: 100 + item % 5 for item in range(40)}},
        {"exclude_items": [0, 61]},
    ],
    ids=str,
)
def test_itemsets_equal_one_machines(client, folder, baskets, small_slices, room, options):
    small_slices(room)
    found, alone = (
        bateia.itemsets(folder, scheduler=client, **options),
        bateia.itemsets(baskets, **options),
    )
    # Closed and maximal itemsets of one size and count come in the order that they were found.
    same(found, alone, check_row_order="kind" not in options)
    assert (repr(found), found.notes) == (repr(alone), alone.notes)


@pytest.mark.parametrize("options", [{}, {"min_support": "1%", "min_confidence": 0.3}], ids=str)
def test_rules_equal_one_machines(client, folder, baskets, small_slices, options):
    small_slices(6000)
    found, alone = (
        bateia.rules(folder, scheduler=client, **options),
        bateia.rules(baskets, **options),
    )
    same(found, alone)
    assert found.to_dict() | {"stats": None} == alone.to_dict() | {"stats": None}


def test_counts_chosen_from_a_samples_guess_are_one_machines(
    client, folder, baskets, small_slices, monkeypatch
):
    small_slices(10_000)
    monkeypatch.setattr(slices, "_SAMPLE_ITEMS", 3000)
    monkeypatch.setattr(budget, "SETS_PER_SIZE", 150)
    found, alone = bateia.rules(folder, scheduler=client), bateia.rules(baskets)
    same(found, alone)
    assert found.to_dict()["summary"] == alone.to_dict()["summary"]
    assert "learns from a random sample" in found.notes[-1]


def test_tiny_and_skewed_files_do_not_inflate_the_candidates(client, baskets, in_parts):
    table = pl.DataFrame({"items": [list(range(100, 140)), *baskets]})
    stats = bateia.itemsets(in_parts(table, [1, 2, 1000]), min_support=0.02, scheduler=client).stats
    assert len(stats["local_thresholds"]) == 2
    assert stats["false_candidates"] < 0.25 * sum(stats["candidates"])


def test_order_lines_are_brought_together(client, baskets, tmp_path, small_slices, monkeypatch):
    small_slices(4000)
    monkeypatch.setattr(dask_blocks, "_TARGETS_AT_ONCE", 3)
    lines = pl.DataFrame({"order": range(len(baskets)), "sku": baskets}).explode("sku")
    lines = lines.sample(fraction=1, shuffle=True, seed=0).with_row_index("at")
    lines = lines.with_columns(
        sku=pl.format(
            "{}{}", pl.when(pl.col("at") < 3000).then(pl.lit("p")).otherwise(pl.lit("P")), "sku"
        ),
        name=pl.format("Produto {}", pl.col("sku") // 2),
        units=pl.col("at") % 50 - 1,
    )
    (folder := tmp_path / "lines").mkdir()
    lines[:3000].write_csv(folder / "1.csv")
    lines[3000:3001].write_csv(folder / "2.csv")
    lines[3001:].write_parquet(folder / "3.parquet")
    lines.write_csv(tmp_path / "all.csv")
    named = {"basket": "order", "item": "sku", "quantity": "units", "label": "name"}
    found, alone = (
        bateia.rules(folder, scheduler=client, **named),
        bateia.rules(tmp_path / "all.csv", **named),
    )
    same(found, alone)
    assert found.notes == alone.notes
    unasked = bateia.rules(folder, scheduler=client)
    same(unasked, alone)
    assert unasked.notes == bateia.rules(tmp_path / "all.csv").notes


@pytest.mark.parametrize(
    "content",
    [
        'order_id,items\n1,"rice, beans"\n2,"rice, beans, oil"\n',
        '"rice, beans"\n"beans, rice, oil"\n',
    ],
)
def test_baskets_in_one_cell_are_split(client, write, content):
    found = bateia.itemsets(write(content), min_count=2, scheduler=client)
    assert found.table["items"].to_list() == [["beans"], ["rice"], ["beans", "rice"]]


def test_named_columns_are_split_on_request(client, write):
    path = write('order,items\n1,"rice, beans"\n2,"rice, beans, oil"\n')
    named = {"basket": "order", "item": "items", "min_count": 2, "scheduler": client}
    assert "only with --item-separator ," in bateia.itemsets(path, **named).notes[0]
    assert len(bateia.itemsets(path, **named, item_separator=",")) == 3


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("order,item\n1,tea\n,jam\n2,jam\n,tea\n", "cannot be filled down on Dask"),
        ("T1,tea,jam\nT2,tea\nT3,jam,oil,tea\n", "cannot be left out on Dask"),
        (
            "member,date,item\n1,2024-05-01 09:00,tea\n1,2024-05-01 10:00,jam\n"
            "2,2024-05-01 09:00,tea\n",
            "Dask cannot drop those",
        ),
    ],
)
def test_what_only_one_machine_works_out_is_refused(client, write, content, cause):
    with pytest.raises(bateia.InputError, match=cause):
        bateia.rules(write(content), scheduler=client)


@pytest.mark.parametrize("name", ["customer", "time", "price", "amount"])
def test_dask_refuses_the_details_of_orders_by_name(examples, name):
    with pytest.raises(bateia.InputError, match=rf"{name} \(--{name}\) does not work with a sched"):
        bateia.rules(examples / "orders.csv", scheduler="local", **{name: "any"})


def test_a_note_names_the_details_that_were_found_and_not_used(client, examples):
    found = bateia.rules(examples / "orders.csv", min_support="2%", max_size=2, scheduler=client)
    columns = bateia.rules(
        examples / "orders.csv", min_support="50%"
    )._analysis.as_read.details.columns
    [note] = (note for note in found.notes if "not used: with a scheduler" in note)
    assert all(name in note for name in (columns.customer, columns.time))
    assert "customers" not in found.table.columns


@pytest.mark.parametrize("header", ["", "id,item 1,item 2\n"])
def test_a_long_text_file_is_read_in_chunks(client, baskets, write, header):
    rows = (
        ([f"c{at}"] if header else []) + [f"sku {item}" for item in basket]
        for at, basket in enumerate(baskets)
    )
    path = write(header + "\n".join(map(",".join, rows)))
    usual = chunks.CHUNK_BYTES
    client.run(setattr, chunks, "CHUNK_BYTES", 20_000)
    try:
        found = bateia.itemsets(path, min_count=20, scheduler=client)
    finally:
        client.run(setattr, chunks, "CHUNK_BYTES", usual)
    alone = bateia.itemsets(path, min_count=20)
    same(found, alone)
    assert found.notes == alone.notes


def test_one_hot_files_and_dask_frames(client, baskets, in_parts):
    flags = pl.DataFrame({f"p{item}": [item in basket for basket in baskets] for item in range(12)})
    folder = in_parts(flags.with_row_index("id").cast(pl.Int64), [2, 6, 3000], "csv")
    alone = bateia.itemsets(flags, min_count=40)
    same(bateia.itemsets(folder, min_count=40, scheduler=client), alone)
    frame = dd.from_pandas(flags.to_pandas(), npartitions=3)
    pd.testing.assert_frame_equal(
        bateia.itemsets(frame, min_count=40, scheduler=client).table,
        bateia.itemsets(flags.to_pandas(), min_count=40).table,
    )


def test_groceries(client, data, tmp_path, small_slices):
    small_slices(15_000)
    lines = data("baskets/groceries.csv").read_text().splitlines(keepends=True)
    for number, start in enumerate(range(0, len(lines), 3000)):
        (tmp_path / f"{number}.csv").write_text("".join(lines[start : start + 3000]))
    same(bateia.rules(tmp_path, scheduler=client), bateia.rules(data("baskets/groceries.csv")))


def test_commands(run, address, examples, tmp_path):
    file, on = examples / "store.csv", ("--scheduler", address)
    for words in (("rules", file, "--min-count", 2, "--trace"), ("itemsets", file)):
        assert run(*words, *on) == run(*words)
    bakery = examples / "bakery.csv"
    facts = json.loads(run("rules", bakery, *on, "--json", "--save", tmp_path / "m.bateia")[1])
    assert facts["rules"] == bateia.rules(bakery).to_dict()["rules"]
    assert len(bateia.load(tmp_path / "m.bateia")) == len(facts["rules"])
    assert run("rules", examples / "customers.csv", "--layout", "table", *on)[0] == 2


def test_limits_hold(client, folder):
    with pytest.raises(bateia.LimitError, match="itemsets"):
        bateia.itemsets(folder, min_count=2, limits=bateia.Limits(itemsets=500), scheduler=client)
    assert len(bateia.itemsets(folder, min_count=10**6, scheduler=client)) == 0


@pytest.mark.parametrize("taxonomy", [None, {"a=x": "One", "a=y": "One", "c=x": "One"}], ids=bool)
def test_blanks_in_a_table_are_unknown_as_on_one_machine(client, tmp_path, small_slices, taxonomy):
    rows = [sorted(row) for row in as_baskets(survey(rows=4000))]
    for part in range(2):
        (tmp_path / f"{part}.csv").write_text("\n".join(map(",".join, rows[part::2])))
    small_slices(4000)
    found = bateia.rules(tmp_path, scheduler=client, layout="rows", taxonomy=taxonomy)
    assert "a, b, c have blanks" in " ".join(found.notes)
    assert len(found) >= 3
    same(found, bateia.rules(rows, taxonomy=taxonomy))


@pytest.mark.parametrize("kind", ["all", "closed"])
def test_the_budget_for_itemsets_is_one_machines(client, folder, baskets, small_slices, kind):
    small_slices(6000)
    found = bateia.itemsets(folder, scheduler=client, kind=kind)
    assert sorted(found.table.rows()) == sorted(bateia.itemsets(baskets, kind=kind).table.rows())
