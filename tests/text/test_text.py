"""The source and the message catalog agree, also on paths that no other test takes."""

import ast
import pickle
import re
import string
import tomllib
from collections import Counter
from pathlib import Path

import jinja2
import numpy as np
import pytest

import bateia
from bateia.text import Message, catalog, say


def template_as_python(path):
    """The `say` calls of a template. It must spell its keys out."""
    lines = []
    for call in jinja2.Environment().parse(path.read_text("utf-8")).find_all(jinja2.nodes.Call):
        if "say" in (getattr(call.node, "name", ""), getattr(call.node, "attr", "")):
            names = [f"{keyword.key}=_" for keyword in call.kwargs] + ["**_"] * bool(
                call.dyn_kwargs
            )
            lines.append(f"say({call.args[0].value!r}, {', '.join(names)})")
    return "\n".join(lines)


WORDINGS = (
    "say",
    "Message",
    "Location",
    "MismatchNote",
    "ReorderedNote",
    "SingleItemsNote",
    "OrderLinesNote",
)
PACKAGE = Path(bateia.__file__).parent
SOURCES = {path: path.read_bytes() for path in PACKAGE.rglob("*.py")}
SOURCES |= {path: template_as_python(path) for path in PACKAGE.rglob("*.html")}
MODULES = {
    path.relative_to(PACKAGE).as_posix(): list(ast.walk(ast.parse(source)))
    for path, source in sorted(SOURCES.items())
}
FIELDS = {
    f"{section}.{name}": {
        re.split(r"[.\[]", field)[0] for _, field, _, _ in string.Formatter().parse(text) if field
    }
    for section, texts in catalog("en").items()
    for name, text in texts.items()
}


def calls(nodes, *names):
    return [n for n in nodes if isinstance(n, ast.Call) and getattr(n.func, "id", "") in names]


def strings(nodes):
    return [n for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)]


def spelled_out(node):
    """The strings that an expression can be, if it is a literal or a choice among them."""
    if isinstance(node, ast.IfExp):
        return spelled_out(node.body) + spelled_out(node.orelse)
    return strings([node])


def keywords(call):
    """None stands for `**more`."""
    return {keyword.arg for keyword in call.keywords}


def direct_uses(nodes):
    """The key and argument names of each call that spells its key out."""
    for call in calls(nodes, *WORDINGS):
        for key in spelled_out(call.args[0]):
            yield key.value, keywords(call)
    for call in calls(nodes, "limit_error"):
        for name in spelled_out(call.args[1]):
            yield f"limit.{name.value}", keywords(call) | {"limit"}


def key_like(nodes):
    pattern = rf"({'|'.join(catalog('en'))})\.(?!(csv|parquet|xlsx|html|bateia)$)[a-z_0-9]+"
    return [node for node in strings(nodes) if re.fullmatch(pattern, node.value)]


def test_every_key_in_the_source_is_in_the_catalog():
    used = {(module, key) for module, nodes in MODULES.items() for key, _ in direct_uses(nodes)}
    used |= {(module, key.value) for module, nodes in MODULES.items() for key in key_like(nodes)}
    assert len(used) > 100
    assert sorted(use for use in used if use[1] not in FIELDS and use[0] != "__init__.py") == []


def test_every_message_gets_the_arguments_that_it_shows():
    wrong = [
        (module, key, FIELDS[key], given)
        for module, nodes in MODULES.items()
        for key, given in direct_uses(nodes)
        if key in FIELDS and None not in given and FIELDS[key] - given
    ]
    assert wrong == []


def test_keys_that_travel_in_a_variable_get_their_arguments():
    """From a call in their module that takes a variable, or from the call they are passed to."""
    wrong = []
    for module, nodes in MODULES.items():
        wordings = calls(nodes, *WORDINGS)
        offers = [keywords(call) for call in wordings if not spelled_out(call.args[0])]
        settled = {key for call in wordings for key in spelled_out(call.args[0])}
        settled |= {n for test in nodes if isinstance(test, ast.Compare) for n in ast.walk(test)}
        beside = {
            key: keywords(call)
            for call in nodes
            if isinstance(call, ast.Call)
            for argument in call.args
            for key in spelled_out(argument)
        }
        for key in set(key_like(nodes)) - settled:
            needed = FIELDS.get(key.value, set()) - beside.get(key, set())
            if needed and not any(needed <= offer for offer in offers):
                wrong.append((module, key.value, needed))
    assert wrong == []


def test_every_key_in_the_catalog_is_used():
    """Whole, or as `f"section.{name}"` with its name written somewhere."""
    nodes = [node for module in MODULES.values() for node in module]
    words = {node.value for node in strings(nodes)}
    words |= {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    prefixes = {
        start.value
        for node in nodes
        if isinstance(node, ast.JoinedStr)
        for start in strings(node.values[:1])
    }
    built = {prefix + word for prefix in prefixes for word in words}
    assert sorted(FIELDS.keys() - words - built) == []


def test_no_file_hides_a_section_of_another():
    parts = [path.read_text(encoding="utf-8") for path in PACKAGE.glob("text/en/**/*.toml")]
    assert set(Counter(name for part in parts for name in tomllib.loads(part)).values()) == {1}


@pytest.mark.parametrize(
    ("template", "value", "expected"),
    [
        ("{n} {n:row|rows}", 1, "1 row"),
        ("{n} {n:row|rows}", 0, "0 rows"),
        ("{n}", 12345, "12,345"),
        ("{n}", np.int64(12345), "12,345"),
        ("{n:d}", 12345, "12345"),
        ("{n}", True, "True"),
        ("{n} {n:is|are}", ["a"], "a is"),
        ("{n} {n:is|are}", list("abcdefghij"), "a, b, c, d, e, f, g, h and 2 more are"),
        ("{n}", "{n} [bold]", "{n} [bold]"),
        ("({n})", Message("common.row", row=3), "(row 3)"),
    ],
)
def test_wording(monkeypatch, template, value, expected):
    monkeypatch.setitem(catalog("en"), "test", {"case": template})
    assert say("test.case", n=value) == expected


def test_an_error_keeps_its_words_between_processes():
    error = pickle.loads(pickle.dumps(bateia.InputError(Message("common.row", row=3))))
    assert (str(error), error.args[0].key) == ("row 3", "common.row")


def test_no_logic_reads_the_key_or_arguments_of_a_message():
    readers = {
        module
        for module, nodes in MODULES.items()
        for node in nodes
        if isinstance(node, ast.Attribute) and node.attr in ("key", "arguments", "but")
    }
    assert readers == {"text/__init__.py", "store/codec.py", "store/migrations.py"}
