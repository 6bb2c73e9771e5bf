"""The kernel cache saves time when it can, and never changes an answer."""

import ast
import shutil
from importlib.util import find_spec
from pathlib import Path

import numba
import pytest

import bateia
from bateia.runtime import jit, progress

pytestmark = pytest.mark.skipif(numba.config.DISABLE_JIT, reason="nothing is compiled")


def double(value):
    return 2 * value


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def compiles(monkeypatch):
    """Call a kernel as a new process would, check its answer, and say whether it was compiled."""

    def call(value=21):
        notices = []
        monkeypatch.setattr(progress, "announce_compiling", lambda: notices.append(value))
        assert jit.kernel(double)(value) == 2 * value
        return bool(notices)

    return call


def test_a_kernel_compiles_once_for_each_signature(folder, compiles):
    assert [compiles(1), compiles(2), compiles(0.25), compiles(0.5)] == [True, False, True, False]


@pytest.mark.parametrize(
    "damage",
    [
        lambda stored: b"",
        lambda stored: stored[: len(stored) // 2],
        lambda stored: stored[:500] + bytes(16) + stored[516:],
    ],
    ids=["empty", "cut short", "overwritten"],
)
def test_a_damaged_file_is_replaced(folder, compiles, damage):
    compiles()
    (file,) = folder.glob("*/*")
    file.write_bytes(damage(file.read_bytes()))
    assert [compiles(), compiles()] == [True, False]


def test_a_folder_that_cannot_be_made(folder, compiles):
    folder.write_text("a file is in the way")
    assert [compiles(), compiles()] == [True, True]


def test_a_read_only_cache_is_still_read(folder, compiles, monkeypatch):
    def refuse(*_):
        raise PermissionError

    compiles(1)
    monkeypatch.setattr(Path, "write_bytes", refuse)  # file modes would not stop root
    assert [compiles(1), compiles(0.5), compiles(0.5)] == [False, True, True]


def test_a_user_with_no_home(compiles, monkeypatch):
    def homeless(*_, **__):
        raise RuntimeError

    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    monkeypatch.setattr(jit, "user_cache_path", homeless)
    assert compiles()


def test_nothing_is_saved_once_the_sources_change_under_a_program(folder, compiles, monkeypatch):
    monkeypatch.setattr(jit, "_kernel_sources", lambda: {Path("new.py"): b"@kernel"})
    assert compiles()
    assert not folder.exists()


@pytest.mark.parametrize("stand_in", ["raise ImportError", "return Hollow()"])
def test_a_numba_without_its_private_names_only_costs_time(folder, printed, stand_in):
    """Numba needs them itself, so they are hidden from Bateia alone: as modules that are gone,
    and as names that have lost their attributes."""
    script = f"""
        import builtins

        class Hollow:
            CPUTargetOptions = CompileResult = rtsys = serialize = object()

        real = builtins.__import__

        def hiding(name, globals=None, locals=None, fromlist=(), level=0):
            if fromlist and name.startswith("numba.core") and "bateia" in globals["__name__"]:
                {stand_in}
            return real(name, globals, locals, fromlist, level)

        builtins.__import__ = hiding
        import bateia.runtime.bits
        from bateia.metrics import silhouette_score

        print(silhouette_score([[0], [1], [10], [11]], [0, 0, 1, 1]))
    """
    (score,) = printed(script)
    assert float(score) == pytest.approx(1 - (1 / 10.5 + 1 / 9.5) / 2)
    assert not list(folder.glob("*/*"))


def test_a_change_to_a_callee_in_another_file_is_noticed(folder, tmp_path, printed):
    package = tmp_path / "bateia"
    shutil.copytree(Path(bateia.__file__).parent, package)
    header = "from bateia.runtime.jit import kernel, kernel_part\n"
    (package / "outer.py").write_text(
        f"{header}from bateia.inner import inner\n@kernel\ndef outer(): return inner()"
    )

    def answer_and_cache_hits(value):
        (package / "inner.py").write_text(f"{header}@kernel_part\ndef inner(): return {value}")
        script = "from bateia.outer import outer; print(outer(), len(outer.stats.cache_hits))"
        return printed(script, PYTHONPATH=tmp_path)

    runs = [answer_and_cache_hits(value) for value in (1, 1, 22)]
    assert runs == [["1", "0"], ["1", "1"], ["22", "0"]]


def test_kernels_use_nothing_from_a_file_that_the_cache_does_not_watch():
    """Numba freezes a constant into the machine code, wherever it was defined."""
    watched, used = jit._kernel_sources(), set()
    for source in watched.values():
        nodes = list(ast.walk(ast.parse(source)))
        homes = {
            alias.asname or alias.name: node.module
            for node in nodes
            if isinstance(node, ast.ImportFrom) and node.module.startswith("bateia")
            for alias in node.names
        }
        for function in (node for node in nodes if isinstance(node, ast.FunctionDef)):
            if {"kernel", "kernel_part"} & set(map(ast.unparse, function.decorator_list)):
                body = (node for line in function.body for node in ast.walk(line))
                names = {node.id for node in body if isinstance(node, ast.Name)}
                used |= {(homes[name], name) for name in names & homes.keys()}

    def file_of(module, name):
        home = find_spec(module)
        inside = home.submodule_search_locations and find_spec(f"{module}.{name}")
        return Path((inside or home).origin)

    assert ("bateia.runtime.lanes", "LANES") in used
    values = {use for use in used if use[0] != "bateia.runtime.arrays"}  # that one names types
    assert {use for use in values if file_of(*use) not in watched} == set()
