"""The project stays easy to find one's way in: small folders, distinct names, whole docstrings."""

import ast
import inspect
import re
import typing
from collections import Counter, defaultdict
from functools import cached_property
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "src" / "bateia"
MOST_FILES = 16
PUBLIC_MODULES = "bateia", "bateia.metrics", "bateia.estimators", "bateia.compat"


def test_no_folder_is_crowded():
    files = [*PACKAGE.rglob("*.*"), *(ROOT / "tests").rglob("*.*")]
    folders = Counter(
        str(file.parent.relative_to(ROOT))
        for file in files
        if file.suffix not in ("", ".pyc") and file.name != "__init__.py"
    )
    assert {folder: count for folder, count in folders.items() if count > MOST_FILES} == {}


def test_no_two_classes_share_a_name():
    homes = defaultdict(list)
    for file in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.ClassDef):
                homes[node.name.lstrip("_")].append(str(file.relative_to(PACKAGE)))
    assert {name: files for name, files in homes.items() if len(files) > 1} == {}


def test_every_folder_of_tests_has_a_quick_one(request):
    if request.config.args_source.name != "TESTPATHS" or request.config.option.keyword:
        pytest.skip("needs the whole suite to be collected")
    quick = {item.path for item in request.session.items if not item.get_closest_marker("slow")}
    folders = {file.parent for file in (ROOT / "tests").glob("*/**/test_*.py")}
    # The one test of the released surface runs every command.
    folders.remove(ROOT / "tests" / "released")
    assert folders - {parent for path in quick for parent in path.parents} == set()


def public_objects():
    """Every public function and class, and the methods and properties that Bateia gives those."""
    found = {}
    for module in map(import_module, PUBLIC_MODULES):
        found |= {getattr(module, name): name for name in module.__all__}
    for kind in [value for value in found if inspect.isclass(value)]:
        for base in (base for base in kind.__mro__ if base.__module__.startswith("bateia")):
            for name, member in vars(base).items():
                member = getattr(member, "__func__", member)
                is_code = inspect.isfunction(member) or is_property(member)
                if is_code and not name.startswith("_"):
                    found[member] = f"{base.__name__}.{name}"
    return found


def is_property(value):
    return isinstance(value, property | cached_property)


def arguments(value):
    """The names that a caller may pass, with the keys of `**options`."""
    # Users receive results and never build them, and errors take what any exception takes.
    if inspect.isclass(value) and value.__module__.startswith(("bateia.results", "bateia.errors")):
        return []
    names = []
    for parameter in [] if is_property(value) else inspect.signature(value).parameters.values():
        names.append(parameter.name)
        if parameter.kind is parameter.VAR_KEYWORD:
            for options in typing.get_args(parameter.annotation):
                names += options.__annotations__
    return [name for name in names if name not in ("self", "cls")]


def gaps_in_docstring(value):
    """What a docstring lacks, of a summary, an entry for each argument, a result and an example."""
    text = inspect.cleandoc(value.__doc__ or "")
    gaps = [] if re.match(r".+\.$", text, re.M) else ["a sentence on the first line"]
    for name in arguments(value):
        if not re.search(rf"^ +(\**{name}|- `{name}`): \S", text, re.M):
            gaps.append(name)
    if inspect.isfunction(value):
        if value.__annotations__.get("return") is not None and "\nReturns:" not in text:
            gaps.append("Returns")
        if ">>> " not in text:
            gaps.append("an example")
    return gaps


PUBLIC = public_objects()


def test_inherited_methods_and_properties_count_as_public():
    assert {"rules", "Rules.table", "Savable.save", "KMeans.fit", "apriori"} <= {*PUBLIC.values()}


@pytest.mark.parametrize("value", PUBLIC, ids=PUBLIC.get)
def test_a_public_docstring_is_whole(value):
    assert gaps_in_docstring(value) == []


def test_gaps_in_a_docstring_are_found():
    def scale(values, factor) -> list:
        """Multiply by a factor

        Args:
            values: The numbers, each of which is multiplied by factor: a number.
        """

    assert gaps_in_docstring(scale) == [
        "a sentence on the first line",
        "factor",
        "Returns",
        "an example",
    ]
