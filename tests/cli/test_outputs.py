"""Names that mislead, links, failed writes, signals, and outputs that lack characters."""

import os
import resource
import signal
import subprocess
import sys

import pytest

import bateia
from bateia.cli.ascii_signs import fitted_to
from bateia.text import LANGUAGES, catalog

TABLE = "size\n1.5\n2.5\n101.5\n"
PROGRAM = [sys.executable, "-m", "bateia"]


@pytest.fixture
def found(write):
    return bateia.cluster(write(TABLE), k=2)


@pytest.mark.parametrize(
    ("method", "name"),
    [
        *(("report", name) for name in ("x.pdf", "x.DOCX", "x.csv", "x.bateia", "x.html.gz")),
        *(("save", name) for name in ("x.csv", "x.html", "x.pkl", "x.json")),
    ],
)
def test_another_formats_extension_is_refused(run, found, tmp_path, method, name):
    with pytest.raises(bateia.InputError, match="End the name in"):
        getattr(found, method)(tmp_path / name)
    # The input is not even opened.
    code, _, err = run("cluster", tmp_path / "absent.csv", f"--{method}", tmp_path / name)
    assert (code, "End the name in" in err, (tmp_path / name).exists()) == (2, True, False)


def test_names_that_mislead_nobody_work(found, tmp_path):
    for name in ("page", "page.htm", "page.HTML", "page.2024-03"):
        found.report(tmp_path / name)
        assert "<html" in (tmp_path / name).read_text("utf-8")
    for name in ("model", "model.model", "model.zip", "model.v2"):
        found.save(tmp_path / name)
        assert bateia.load(tmp_path / name).k == 2


@pytest.mark.parametrize("exists", [True, False])
@pytest.mark.parametrize(
    ("flag", "name"), [("--out", "x.csv"), ("--report", "x.html"), ("--save", "x.bateia")]
)
def test_a_links_target_is_written(run, write, tmp_path, flag, name, exists):
    (tmp_path / "far").mkdir()
    link, target = tmp_path / name, tmp_path / "far" / name
    if exists:
        target.touch()
    link.symlink_to(f"far/{name}")
    assert run("cluster", write(TABLE), "--k", 2, flag, link)[0] == 0
    assert link.is_symlink()
    assert target.stat().st_size
    assert list(target.parent.iterdir()) == [target]


def test_a_named_pipe_is_sent_the_table(run, write, tmp_path):
    os.mkfifo(pipe := tmp_path / "out.csv")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        assert run("cluster", write(TABLE), "--k", 2, "--out", pipe)[0] == 0
        assert (pipe.is_fifo(), reader.readline()) == (True, "size,cluster\n")


@pytest.mark.parametrize("name", ["loop.csv", "x" * 300 + ".csv"], ids=["loop", "long"])
def test_an_impossible_name_is_an_error(run, write, tmp_path, name):
    (tmp_path / "loop.csv").symlink_to("loop.csv")
    code, _, err = run("cluster", write(TABLE), "--k", 2, "--out", tmp_path / name)
    assert (code, "Could not write" in err) == (2, True)


# A workbook fails while its rows are written, or while it is packed.
@pytest.mark.slow
@pytest.mark.parametrize(("rows", "name"), [(3, "x.xlsx"), (3000, "x.xlsx"), (3000, "x.csv")])
def test_a_full_disk_is_one_line_of_error(found, write, tmp_path, rows, name):
    found.save(model := tmp_path / "model.bateia")
    found.predict(source := write("size\n" + "1.5\n" * rows))  # compiles while files may grow
    old = write("old", name)
    done = subprocess.run(
        [*PROGRAM, "predict", model, source, "--out", old],
        capture_output=True,
        text=True,
        env=os.environ | {"TMPDIR": str(tmp_path)},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000)),
    )
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1), done.stderr
    assert "Could not write" in done.stderr
    assert (old.read_text(), set(tmp_path.iterdir())) == ("old", {model, source, old})


@pytest.mark.slow
@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
@pytest.mark.parametrize("flag", ["--json", "--lang=en", "--help"])
def test_a_full_standard_output(write, flag):
    with open("/dev/full", "w") as full:
        done = subprocess.run(
            [*PROGRAM, "inspect", write(TABLE), flag],
            stdout=full,
            stderr=subprocess.PIPE,
            text=True,
        )
    assert done.returncode == 2
    assert done.stderr == "Error: Could not write to standard output: No space left on device.\n"


INTERRUPTED_IMPORT = """
import signal, sys
from bateia.__main__ import run

class Finder:
    def find_spec(self, name, *_):
        if name == "{module}":
            try:
                signal.raise_signal(signal.SIGINT)
            except KeyboardInterrupt:
                raise {error}

signal.signal(signal.SIGINT, signal.default_int_handler)  # a background shell turns it off
sys.meta_path.insert(0, Finder())
sys.exit(run())
"""


@pytest.mark.parametrize(
    ("module", "error"), [("cyclopts", "KeyboardInterrupt"), ("numpy", "RuntimeError")]
)
def test_ctrl_c_during_imports(write, module, error):
    script = INTERRUPTED_IMPORT.format(module=module, error=error)
    done = subprocess.run(
        [sys.executable, "-c", script, "inspect", write(TABLE)], capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (130, "")


STOPPED_WRITE = """
import signal, sys
from pathlib import Path
import polars as pl
from bateia.tables.writing.parquet_parts import write_parts
from bateia.tables.writing.formats import write_batches

def batches():
    yield pl.DataFrame({"a": [1]})
    signal.raise_signal(number)

out, number = Path(sys.argv[1]), int(sys.argv[2])
signal.signal(number, getattr(signal, sys.argv[3]))
(write_batches if out.suffix else write_parts)(batches(), out)
"""


def stopped_write(out, number, handler="SIG_DFL"):
    words = [sys.executable, "-c", STOPPED_WRITE, out, str(int(number)), handler]
    return subprocess.run(words).returncode


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "number"),
    [("x.csv", signal.SIGTERM), ("x.parquet", signal.SIGHUP), ("parts", signal.SIGTERM)],
)
def test_a_signal_leaves_no_draft(tmp_path, name, number):
    assert stopped_write(tmp_path / name, number) == -number
    assert list(tmp_path.iterdir()) == []


def test_a_write_under_nohup_goes_on(tmp_path):
    assert stopped_write(tmp_path / "x.csv", signal.SIGHUP, "SIG_IGN") == 0
    assert (tmp_path / "x.csv").read_text() == "a\n1\n"


def test_a_write_gives_the_signals_back(found, tmp_path):
    before = signal.getsignal(signal.SIGTERM)
    found.save(tmp_path / "model.bateia")
    assert signal.getsignal(signal.SIGTERM) == before


@pytest.mark.parametrize(
    ("encoding", "expected"),
    [
        ("utf-8", "ação ≤ 54 ± 2… █▁ 茶"),
        ("cp1252", "ação <= 54 ± 2… #_ \\u8336"),
        ("ascii", "acao <= 54 +/- 2... #_ \\u8336"),
    ],
)
def test_signs_degrade(encoding, expected):
    assert fitted_to(encoding, "ação ≤ 54 ± 2… █▁ 茶") == expected


@pytest.mark.parametrize("lang", LANGUAGES)
def test_every_sentence_can_be_read_in_ascii(lang):
    sentences = [text for section in catalog(lang).values() for text in section.values()]
    assert [text for text in sentences if "\\" in fitted_to("ascii", text.replace("\\", ""))] == []


@pytest.mark.slow
def test_a_redirected_screen_in_cp1252(examples):
    done = subprocess.run(
        [*PROGRAM, "cluster", examples / "customers.csv", "--k", "4", "--why", "0"],
        capture_output=True,
        encoding="cp1252",
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
    )
    assert all(sign in done.stdout for sign in (" <= ", "###", "---"))
    assert "?" not in done.stdout + done.stderr
