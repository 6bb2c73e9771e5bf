"""`inspect` and the commands agree on what a file is."""

import json
from pathlib import Path

import numpy as np
import pytest

import bateia

ERP = Path(__file__).parents[1] / "orders" / "synthetic" / "erp.csv"
ANSWERS = np.random.default_rng(0).integers(1, 6, (60, 5))
WORDS = np.array(["", "Never", "Seldom", "Sometimes", "Often", "Always"])


def text(rows):
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def with_blanks(answers):
    return np.where(np.eye(*answers.shape, dtype=bool), "", answers.astype(str))


HEADER = "q1,q2,q3,q4,q5\n"
TABLES = {
    "one name twice": "x,x\n1,2\n3,4\n",
    "an unnamed column": "altura,peso,\n170,65,\n182,80,35\n158,52,40\n",
    "stacked headers": "Tabela 1\nMunicípio;Ano x Produto\nMunicípio;2021;;2022\n"
    "Município;Milho;Soja;Milho;Soja\nAlfa;10;200;12;210\nBeta;90;5;80;7\nGama;11;190;9;180\n",
    "a field too many": "a,b\n" + "1,2\n3,4\n" * 5 + "5,6,7\n",
    "a survey without a header": text(ANSWERS),
    "the same in words": text(WORDS[ANSWERS]),
    "words under a header": HEADER + text(WORDS[ANSWERS]),
    "ratings with blanks": HEADER + text(with_blanks(ANSWERS)),
    "ratings from zero": HEADER + text(ANSWERS - 1),
    "words and ages without a header": text(zip(WORDS[ANSWERS[:, 0]], range(20, 80), strict=True)),
    "tick boxes": 'age,apps\n20,"Mail, Maps"\n22,Mail\n40,"Maps, Chat"\n',
}


@pytest.mark.parametrize("content", TABLES.values(), ids=TABLES)
def test_a_table_is_not_baskets(run, write, content):
    code, out, errors = run("inspect", path := write(content), "--json")
    try:
        rows = len(bateia.read(path))
    except bateia.InputError as error:
        assert (code, errors) == (2, f"Error: {error}\n")  # noqa: PT017
    else:
        found = json.loads(out)
        assert (found["rows"], found["next"].split()[1]) == (rows, "cluster")
    assert run("rules", path)[0] == 2


@pytest.mark.parametrize(
    "content",
    [
        text(np.random.default_rng(0).permutation(9)[:4] for _ in range(2)) + "1,2,3,4\n5,6,7,8\n",
        text(np.random.default_rng(seed).permutation(9)[:4] for seed in range(40)),
        "tea,jam,oil\ntea,oil,ham\njam,oil,ham\ntea,jam,ham,egg\nham,tea,oil\n",
        "9\n8,12\n3,9\n10,4\n6\n",
        "7,ham\nham,rice\n22,ham\n9,12\n12,22\n7,12\n",
        "Item 1,Item 2,Item 3\n1,2,3\n2,5,7\n2,3,5\n",
    ],
)
def test_baskets_of_nearly_one_length_are_baskets(run, write, content):
    looked, mined = (run(name, write(content), "--json")[1] for name in ("inspect", "itemsets"))
    assert json.loads(looked)["baskets"] == json.loads(mined)["baskets"]


def test_a_personality_survey_is_a_table(run, data):
    found = json.loads(run("inspect", data("tables/bfi.csv"), "--json")[1])
    assert (found["rows"], found["next"].split()[1]) == (2800, "cluster")


def test_inspect_and_cluster_both_say_that_these_are_order_lines(run):
    looked = json.loads(run("inspect", ERP, "--json")[1])
    note = bateia.cluster(ERP, k=2, method="kmeans").notes[0]
    assert note == looked["notes"][0]
    assert note.startswith("These are order lines")
    assert "bateia rules" in note
    assert looked["next"].startswith("bateia rules")
    assert run("cluster", ERP, "--k", 2, "--method", "kmeans")[1].startswith("These are order")
    chosen = bateia.cluster(ERP, k=2, method="kmeans", columns=["Qtde", "Vlr. Total"])
    assert "order lines" not in " ".join(chosen.notes)


def test_order_lines_with_nothing_to_group_by_say_what_to_run(write):
    lines = [(f"A{line // 3}", f"P{line * 7 % 150}") for line in range(600)]
    with pytest.raises(bateia.InputError, match=r"order lines.*bateia rules"):
        bateia.cluster(write("order_id,product_id\n" + text(lines)))


def test_customers_with_a_count_of_orders_are_not_order_lines(write):
    rows = [(at, *row[:2], WORDS[row[2]]) for at, row in enumerate(ANSWERS)]
    for table in (rows, sorted(rows, key=lambda row: row[1])):
        path = write("customer_id,orders,visits,product\n" + text(table))
        assert "order lines" not in " ".join(bateia.cluster(path, k=2, method="kmeans").notes)
