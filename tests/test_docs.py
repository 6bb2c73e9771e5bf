"""The examples in the READMEs and the docs run, and print what the page shows.

A `text` block shows the output of the `python` block before it, unless a heading or another block
lies between them. White space does not count, and a line of three dots stands for omitted lines.
"""

import re
import shlex
import shutil
from itertools import pairwise
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("README*.md"), *ROOT.glob("docs/**/*.md")])


def name(page):
    return page.relative_to(ROOT).as_posix()


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M)


def python_examples(page):
    """Give each block of Python with the output shown for it, or with None."""
    pattern = r"^```(\w*)\n(.*?)^```|^#+ "
    parts = [*re.findall(pattern, page.read_text(encoding="utf-8"), re.S | re.M), ("", "")]
    return [
        (code, shown if following == "text" else None)
        for (language, code), (following, shown) in pairwise(parts)
        if language == "python"
    ]


def is_shown(printed, shown):
    pieces = re.split(r"^ *\.\.\.$", shown, flags=re.M)
    pattern = ".*".join(re.escape("".join(piece.split())) for piece in pieces)
    return re.fullmatch(pattern, "".join(printed.split())) is not None


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("bateia ")]


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(encoding="utf-8"), flags=re.S | re.M)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.fixture(autouse=True)
def _beside_the_examples(tmp_path, monkeypatch, examples):
    shutil.copytree(examples, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=name)
def test_python_examples(page, data, tmp_path, capsys):
    variables = {}
    for code, shown in python_examples(page):
        if "student-por.csv" in code:
            shutil.copy(data("tables/student-por.csv"), tmp_path)
        exec(code, variables)
        printed = capsys.readouterr().out
        assert shown is None or is_shown(printed, shown), f"{code}\nreally prints\n\n{printed}"


@pytest.mark.parametrize(
    ("shown", "matches"),
    [
        ("a 1\nb 2\nc 3\n", True),
        ("a  1 b\n2 c 3\n", True),
        ("a 1\n...\nc 3\n", True),
        ("...\nb 2\n...\n", True),
        ("a 1\nb 2\n", False),
        ("a 1\n...\nc 4\n", False),
        ("a ...\nc 3\n", False),
    ],
)
def test_shown_output_may_omit_only_the_lines_that_it_marks(shown, matches):
    assert is_shown("a 1\nb 2\nc 3\n", shown) == matches


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)], ids=name)
def test_commands(page, run):
    for words in commands(page):
        code, _, errors = run(*words)
        assert code == 0, f"{words}: {errors}"


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_somewhere(page):
    broken = []
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{path}#{anchor}")
    assert broken == []
