"""Every flag of every command, on every kind of input: it acts, gets a note, or is refused."""

import json
import random
import shlex
import socket
from dataclasses import dataclass
from pathlib import Path

import openpyxl
import polars as pl
import pytest
import uvicorn

import bateia
from bateia.cli import _COMMANDS, build_app


@dataclass(frozen=True)
class Flag:
    """A value to try, and where it gets a note or is refused. Elsewhere it must change the output.

    A place is a set of words that all describe the case: its command, layout and format.
    """

    value: str = ""
    noted: str = ""
    refused: str = ""
    beside: str = ""
    """Other flags, given both with this one and without it."""
    may_fail: bool = False
    """The value is wrong on purpose, so an error shows that it was used."""


NOT_LONG = "rows, onehot, table, columns"
# These act on what has been read, so they are tried on each layout but in one format only.
AFTER_READING = {
    # Groups
    "--k": Flag("4"),
    "--method": Flag("ward"),
    "--covariance": Flag("full", beside="--method mixture"),
    "--metric": Flag("manhattan", beside="--method kmedoids"),
    "--scale": Flag("none"),
    "--weights": Flag("zone=3"),
    "--min-size": Flag("20", may_fail=True),
    "--outcome": Flag("zone"),
    "--value": Flag("price"),
    "--groups": Flag("zone"),
    "--like": Flag("saved.groups"),
    "--name": Flag("0=Regulars"),
    "--init": Flag("random", beside="--k 9 --restarts 1"),
    "--restarts": Flag("1", beside="--k 9 --max-iter 1"),
    "--max-iter": Flag("1", beside="--k 9"),
    "cluster --why": Flag("0"),
    "predict --why": Flag(),
    "cluster --scores": Flag(noted="cluster"),  # it adds to --out
    "predict --scores": Flag(),
    "--table": Flag("others"),
    "--tree": Flag(),
    "--dialect": Flag("sqlite"),
    "--before": Flag("columns.xlsx"),
    "--id": Flag("nowhere", beside="--before columns.csv", may_fail=True),
    # Itemsets, rules and offers
    "--min-support": Flag("40%"),
    "--min-count": Flag("9"),
    "--min-antecedent-support": Flag("40%"),
    "--min-confidence": Flag("0.9", beside="--min-count 2"),
    "--min-lift": Flag("1.5", beside="--min-count 2"),
    "--min-interest": Flag("9", beside="--min-count 2 --taxonomy taxonomy.csv"),
    "--max-size": Flag("2", beside="--min-count 2"),
    "--max-antecedent": Flag("1", beside="--min-count 2"),
    "--max-consequent": Flag("2", beside="--min-count 2"),
    "--antecedent": Flag("{item}", beside="--min-count 2"),
    "--consequent": Flag("{item}", beside="--min-count 2"),
    "--sort": Flag("lift", beside="--min-count 2"),
    "--top": Flag("1", beside="--min-count 2"),
    "--significant": Flag(beside="--min-count 2"),
    "--no-significant": Flag(),
    "--no-explain": Flag(),
    "cluster --trace": Flag(),
    "--trace": Flag(beside="--min-support 40%"),
    "--kind": Flag("maximal"),
    "--algorithm": Flag("dic"),
    "--taxonomy": Flag("taxonomy.csv", beside="--min-count 2"),
    "--n": Flag("1"),
    "-n": Flag("1"),
    "recommend --never": Flag("never.txt"),
    # These baskets have no customers. tests/association/recommending/test_next_order.py has some.
    "--next-order": Flag(may_fail=True),
    "--no-repeats": Flag(may_fail=True),
}
FLAGS = AFTER_READING | {
    # Reading
    "--separator": Flag("'|'", noted="xlsx, parquet, saved", may_fail=True),
    "--encoding": Flag("utf-16", noted="xlsx, parquet, saved", may_fail=True),
    "--sheet": Flag("other", noted="csv, parquet, saved"),
    "--header-row": Flag("2", noted="parquet, saved", may_fail=True),
    "--decimal": Flag(",", noted="rows, long, onehot, saved"),
    "--dash": Flag("zero", noted="rows, long, onehot, saved"),
    "--categories": Flag("{column}", noted="rows, long, onehot, saved, predict, compare"),
    "--columns": Flag("{column}", noted="rows, long, onehot"),
    "--exclude": Flag("{column}", noted="rows, long, onehot"),
    # Surveys. The tests of tables/surveys try right values.
    "--ordered": Flag("nowhere=a,b", noted="rows, long", may_fail=True),
    "--multiple": Flag("nowhere=/", noted="rows, long", may_fail=True),
    "--center-rows": Flag("nowhere", noted="rows, long", may_fail=True),
    "--row-weights": Flag("nowhere", noted="rows, long", may_fail=True),
    # Baskets. To ignore the name of a column of order lines would be to mine something else.
    "--layout": Flag("{wrong_layout}", noted="saved", may_fail=True),
    "--basket": Flag("customer", noted="saved", refused=NOT_LONG),
    "--item": Flag("name", noted="saved", refused=NOT_LONG),
    "--quantity": Flag("units", noted="saved", refused=NOT_LONG),
    "--label": Flag("name", noted="saved", refused=NOT_LONG),
    "rules --label": Flag("name", refused=NOT_LONG, beside="--min-count 2"),
    "--by": Flag("units", refused=NOT_LONG),
    "--customer": Flag("nowhere", noted="saved", may_fail=True),
    "--time": Flag("nowhere", noted="saved", may_fail=True),
    "--price": Flag("nowhere", noted="saved", may_fail=True),
    "--amount": Flag("nowhere", noted="saved", may_fail=True),
    "--item-separator": Flag("a", noted="onehot, table, columns, saved"),
    "--exclude-items": Flag("milk,city=Natal", noted="inspect table, inspect columns"),
    "--keep-case": Flag(noted="table, columns, saved"),
    # These need not change the answer, so each gets a value that fails where it is used.
    "--seed": Flag("-1", noted="saved", may_fail=True),
    "--threads": Flag("0", may_fail=True),
    "--scheduler": Flag("nowhere", may_fail=True),
    "--limit": Flag("file_bytes=9 --limit model_bytes=9", may_fail=True),
    # A plan works out its columns, and writes only a workbook and a folder.
    "sales --k": Flag("0", may_fail=True),
    "sales --like": Flag("nowhere", may_fail=True),
    "sales --never": Flag("nowhere", may_fail=True),
    "sales --label": Flag("nowhere", may_fail=True),
    "sales --quantity": Flag("nowhere", may_fail=True),
    "sales --decimal": Flag("x", may_fail=True),
    "sales --dash": Flag("x", may_fail=True),
    "sales --out": Flag("written.xlsx"),
    "sales --save": Flag("nowhere/written", may_fail=True),
    # Output
    "--json": Flag(),
    "--lang": Flag("pt"),
    "--out": Flag("written.csv"),
    "--csv-like-input": Flag(noted="cluster, predict"),  # with --out it is in test_csv_style.py
    "--report": Flag("written.html"),
    "--save": Flag("written.bateia"),
    "--plots": Flag("nowhere/plots", may_fail=True),  # tests/plots writes some
    "--plot-format": Flag("gif", may_fail=True),
    "--host": Flag("localhost"),
    "--port": Flag("{busy_port}", may_fail=True),
}

TABLES = ["columns.csv", "columns.xlsx", "columns.parquet"]
BASKETS = ["rows.csv", "long.csv", "onehot.csv", "table.csv", "rows.xlsx", "long.parquet"]
INPUTS = {
    "inspect": TABLES + BASKETS,
    "cluster": TABLES,
    "explain": TABLES[:1],
    "predict": TABLES,
    "compare": TABLES,
    "sql": ["saved.groups"],
    "itemsets": BASKETS,
    "rules": BASKETS,
    "recommend": [*BASKETS, "saved.recommender", "saved.rules"],
    "sales": ["long.csv"],
    "serve": ["saved.groups", "saved.recommender", "saved.rules"],
}
NEEDED = {
    "cluster": "--k 3 --method kmeans --threads 1",
    "explain": "--groups city --threads 1",
    "recommend": "jam",
    "serve": "--port 0",
    "sql": "--table members",
    "long": "--basket order --item product",
    "table": "--layout table",
}


def flags_of(command):
    """As the parser has them."""
    app = build_app()
    arguments = app[command].assemble_argument_collection(default_parameter=app.default_parameter)
    return [
        name
        for argument in arguments
        if not argument.children and not argument.is_positional_only()
        for name in argument.names
        if name.startswith("-") and not argument.is_var_positional()
    ]


def tables(seed):
    """Each layout as rows of cells, with something for every flag to act on."""
    draw = random.Random(seed)
    items = ["tea", "milk", "jam", "bread", "Tea"]
    baskets = [draw.sample(items, draw.randint(2, 4)) for _ in range(40)]
    columns = [["price", "visits", "zone", "city"]] + [
        [
            f"{draw.randint(1, 9)}.{draw.randint(100, 999)}",
            "-" if row % 7 == 0 else str(draw.randint(20, 60)),
            draw.randint(1, 12),
            draw.choice(["Natal", "Recife"]),
        ]
        for row in range(60)
    ]
    lines = [
        [f"o{order}", f"c{order // 2}", item, f"fresh {item}", draw.choice([1, 2, 0])]
        for order, basket in enumerate(baskets)
        for item in basket
    ]
    return {
        "columns": columns,
        "table": columns,
        "rows": baskets,
        "long": [["order", "customer", "product", "name", "units"], *lines],
        "onehot": [items, *([int(item in basket) for item in items] for basket in baskets)],
    }


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    for layout, rows in tables(0).items():
        text = "".join(";".join(map(str, row)) + "\n" for row in rows)
        (folder / f"{layout}.csv").write_text(text.replace(";", ","))
        book = openpyxl.Workbook()
        other = book.create_sheet("other")
        for row, another in zip(rows, tables(1)[layout][:30] + [[]] * len(rows), strict=False):
            book.active.append(row)
            other.append(another)
        book.save(folder / f"{layout}.xlsx")
        frame = {"items": rows} if layout == "rows" else rows[1:]
        names = {} if layout == "rows" else {"schema": rows[0], "orient": "row"}
        pl.DataFrame(frame, **names).write_parquet(folder / f"{layout}.parquet")
    (folder / "never.txt").write_text("milk\ncity=Natal\n")
    (folder / "taxonomy.csv").write_text(
        "item,group\ntea,drink\nmilk,drink\ncity=Natal,coast\ncity=Recife,coast\n"
    )
    groups = bateia.cluster(folder / "columns.csv", k=3)
    groups.tree()
    groups.save(folder / "saved.groups")
    bateia.recommender(folder / "rows.csv").save(folder / "saved.recommender")
    bateia.rules(folder / "rows.csv", min_count=2).save(folder / "saved.rules")
    return folder


@pytest.fixture
def observe(run, folder, monkeypatch):
    """Run a line, and give its exit code, what it printed and wrote, and its notes."""
    monkeypatch.chdir(folder)
    monkeypatch.setattr(uvicorn.Server, "run", lambda _, sockets: sockets[0].close())
    seen = {}

    def observed(line):
        if line not in seen:
            code, out, err = run(*shlex.split(line))
            written = list(Path().glob("written.*"))
            for path in written:
                path.unlink()
            if out.startswith("{"):
                facts = json.loads(out) | {"next": None}  # which repeats the flags
                seen[line] = code, (facts, written), facts["notes"]
            else:
                seen[line] = code, (out, err.rpartition(":")[0]), []  # less a server's port
        return seen[line]

    return observed


def without(line, name):
    """The line less a flag and its value."""
    return " --".join(part for part in line.split(" --") if f"--{part.split()[0]}" != name)


@pytest.fixture
def busy_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield listener.getsockname()[1]


def outcome(observe, busy_port, line, name, flag):
    if flag.beside:
        for other in flag.beside.split():
            line = without(line, other)
        line = f"{line} {flag.beside}"
    value = flag.value.format(
        item="city=Natal" if "table." in line else "milk",
        column="milk" if "onehot." in line else "zone",
        busy_port=busy_port,
        wrong_layout="rows" if "long." in line else "long",
    )
    code, after, notes = observe(f"{without(line, name)} {name} {value}")
    before = observe(line if flag.value else without(line, name))
    assert before[0] == 0, line
    if code:
        return "acts" if flag.may_fail else "refused"
    if any(name in note and "no effect" in note for note in notes):
        return "noted"
    return "acts" if after != before[1] else "silent"


def expected(flag, case):
    for result, places in (("noted", flag.noted), ("refused", flag.refused)):
        if any(place.split() and set(place.split()) <= case for place in places.split(",")):
            return result
    return "acts"


def test_the_table_lists_every_command_and_flag():
    assert set(INPUTS) == set(_COMMANDS)
    real = {(command, name) for command in INPUTS for name in flags_of(command)}
    keys = {f"{command} {name}" if f"{command} {name}" in FLAGS else name for command, name in real}
    assert keys == set(FLAGS)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "file"), [(command, file) for command in INPUTS for file in INPUTS[command]]
)
def test_each_flag_acts_or_gets_a_note_or_is_refused(observe, busy_port, command, file):
    layout, format_ = file.split(".")
    words = [command, "saved.groups" * (command in ("predict", "compare")), file]
    words += [NEEDED.get(command), NEEDED.get(layout), "--json" * (command != "serve")]
    line = " ".join(filter(None, words))
    flags = {name: FLAGS.get(f"{command} {name}") or FLAGS[name] for name in flags_of(command)}
    if format_ in ("xlsx", "parquet"):
        flags = {name: flag for name, flag in flags.items() if name not in AFTER_READING}
    found = {name: outcome(observe, busy_port, line, name, flag) for name, flag in flags.items()}
    case = {command, layout, format_}
    wanted = {name: expected(flag, case) for name, flag in flags.items()}
    assert {
        name: (found[name], wanted[name]) for name in flags if found[name] != wanted[name]
    } == {}


@pytest.mark.parametrize(
    ("options", "note"),
    [
        ({"method": "ward", "init": "random"}, "init (--init) had no effect"),
        ({"method": "diana", "restarts": 2, "max_iter": 5}, "(--restarts), max_iter (--max-iter)"),
        ({"metric": "gower", "scale": "robust"}, "Gower's distance scales"),
        ({"columns": "city", "scale": "robust"}, "none of the columns used is numeric"),
        ({"metric": "gower", "scale": "minmax", "restarts": 2}, None),
        ({"method": "ward", "covariance": "full"}, "(--covariance) had no effect"),
        ({"method": "mixture", "covariance": "full", "columns": "city"}, "(--covariance) had no"),
        ({"method": "mixture", "covariance": "full", "restarts": 2}, None),
    ],
)
def test_settings_that_a_fit_has_no_use_for(folder, options, note):
    found = bateia.cluster(folder / "columns.csv", k=2, **options)
    notes = [text for text in found.notes if "no effect" in text]
    assert [note in text for text in notes] == ([True] if note else [])


@pytest.mark.parametrize("source", ["saved.recommender", "saved.rules", "rows.csv"])
def test_an_excluded_item_gives_its_place_to_the_next(run, folder, tmp_path, source):
    def offered(*flags):
        out = run("recommend", folder / source, *flags, "--json")[1]
        return [offer["item"] for offer in json.loads(out)["recommendations"]]

    first, *rest = offered("jam")
    flags = "--exclude-items", first.upper(), "--out", tmp_path / "out.csv"
    assert sorted(offered("jam", "-n", 2, *flags)) == sorted(rest) == sorted(set(rest) - {first})
    assert sorted(pl.read_csv(tmp_path / "out.csv")["item"]) == sorted(rest)
    assert first not in offered(*flags) + pl.read_csv(tmp_path / "out.csv")["item"].to_list()


@pytest.mark.parametrize("source", ["saved.recommender", "saved.rules"])
def test_a_report_and_a_copy_say_that_they_keep_an_excluded_item(run, folder, tmp_path, source):
    page, copy = tmp_path / "page.html", tmp_path / "copy.bateia"
    flags = "--exclude-items", "milk,caviar", "--report", page, "--save", copy
    code, _, err = run("recommend", folder / source, "jam", *flags)
    assert (code, err.count("can still offer milk"), "no basket: caviar" in err) == (0, 1, True)
    assert "leaves out milk" in err
    assert "leaves out milk" in page.read_text("utf-8")
    assert bateia.load(copy).notes == bateia.load(folder / source).notes
