"""The kernel cache saves time when it can, and never changes an answer."""

import re
import shutil
import sys
from importlib import import_module
from pathlib import Path
from types import ModuleType

import numba
import pytest

import bateia
from bateia.runtime import jit, progress
from bateia.runtime.fingerprints import COMPILER_MODULES, kernel_fingerprint

pytestmark = pytest.mark.skipif(numba.config.DISABLE_JIT, reason="nothing is compiled")

PACKAGE = Path(bateia.__file__).parent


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
    monkeypatch.setattr(jit, "toolchain_fingerprint", lambda: "upgraded")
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


SOURCES = {
    "settings": """
import numpy as np
from typing import NamedTuple
STEP = 1
SCALE = 10
TABLE = np.array([100, 200])
UNUSED = 5
class Pair(NamedTuple):
    low: int
    high: int
class Made(NamedTuple):
    kept: int
    dropped: int
""",
    "inner": """
from bateia.runtime.jit import kernel, kernel_part
from settings import STEP
@kernel_part
def deepest(extra=0):
    'Take a step.'
    return STEP + extra
@kernel_part
def inner():
    return deepest() * 1
@kernel
def bystander():
    return 7
""",
    "outer": """
import settings
from bateia.runtime.jit import kernel
from inner import inner
from settings import TABLE, Made
@kernel
def outer(pair):
    scaled = [settings.SCALE * one for one in range(2)]
    return inner() + scaled[1] + TABLE[0] + pair.low + Made(0, 5000).kept
""",
}


@pytest.fixture
def program(folder, monkeypatch):
    """Import three modules anew, after an edit, as a new process would."""

    def start(old="", new=""):
        assert any(old in source for source in SOURCES.values())
        for name, source in SOURCES.items():
            monkeypatch.setitem(sys.modules, name, ModuleType(name))
            exec(source.replace(old, new), vars(sys.modules[name]))
        return [sys.modules[name] for name in SOURCES]

    return start


def answer_and_compiled(settings, inner, outer):
    answer = outer.outer(settings.Pair(1000, 2000))
    inner.bystander()
    return answer, [
        one.__name__ for one in (outer.outer, inner.bystander) if one.stats.cache_misses
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new", "answer", "compiled"),
    [
        pytest.param("deepest() * 1", "deepest() * 2", 1112, ["outer"], id="callee"),
        pytest.param("STEP + extra", "extra - STEP", 1109, ["outer"], id="callee's callee"),
        pytest.param("extra=0", "extra=3", 1114, ["outer"], id="default"),
        pytest.param("STEP = 1", "STEP = 2", 1112, ["outer"], id="constant"),
        pytest.param("SCALE = 10", "SCALE = 20", 1121, ["outer"], id="module's attribute"),
        pytest.param("[100, 200]", "[300, 200]", 1311, ["outer"], id="array"),
        pytest.param("low: int\n    high", "high: int\n    low", 2111, ["outer"], id="argument"),
        pytest.param(
            "kept: int\n    dropped", "dropped: int\n    kept", 6111, ["outer"], id="made"
        ),
        pytest.param("return 7", "return 8", 1111, ["bystander"], id="neighbour"),
        pytest.param("UNUSED = 5", "UNUSED = 6", 1111, [], id="unused constant"),
        pytest.param("Take a step.", "Take one.", 1111, [], id="docstring"),
        pytest.param("@kernel_part", "# Note.\n\n@kernel_part", 1111, [], id="comment"),
    ],
)
def test_an_edit_recompiles_exactly_what_depends_on_it(program, old, new, answer, compiled):
    assert answer_and_compiled(*program()) == (1111, ["outer", "bystander"])
    assert answer_and_compiled(*program(old, new)) == (answer, compiled)


def test_a_constant_that_changes_in_a_running_program_leaves_no_wrong_file(program):
    settings, inner, outer = program()
    inner.STEP = 2
    assert outer.outer(settings.Pair(0.5, 0.5)) == 112.5
    inner.STEP = 1
    # Numba links in the callee that it compiled before.
    assert outer.outer(settings.Pair(1000, 2000)) == 1112
    assert answer_and_compiled(*program())[0] == 1111


def test_a_kernel_that_uses_an_unknown_kind_of_value_is_not_cached(program):
    for _ in range(2):
        assert "outer" in answer_and_compiled(*program("SCALE = 10", "SCALE = 10j"))[1]


def test_a_changed_instruction_is_noticed(folder, tmp_path, printed):
    package = tmp_path / "bateia"
    shutil.copytree(PACKAGE, package)
    (package / "sums.py").write_text(
        "from bateia.runtime import jit, lanes\n"
        "@jit.kernel\ndef four(): return lanes.largest(lanes.fill(3.0) + 1.0)"
    )
    script = "from bateia.sums import four; print(four(), len(four.stats.cache_hits))"
    runs = [printed(script, PYTHONPATH=tmp_path, PYTHONHASHSEED=seed) for seed in (1, 2)]
    lanes = package / "runtime" / "lanes.py"
    lanes.write_text(lanes.read_text().replace("add, ir.IRBuilder.fadd", "add, ir.IRBuilder.fsub"))
    runs.append(printed(script, PYTHONPATH=tmp_path))
    assert runs == [["4.0", "0"], ["4.0", "1"], ["2.0", "0"]]


def modules_with(pattern):
    for file in PACKAGE.rglob("*.py"):
        if re.search(pattern, file.read_text(encoding="utf-8"), re.MULTILINE):
            yield ".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts)


def test_every_kernel_can_be_cached():
    modules = map(import_module, modules_with("^@kernel"))
    kernels = {
        value.py_func
        for module in modules
        for value in vars(module).values()
        if numba.extending.is_jitted(value)
    }
    assert len({kernel_fingerprint(one, (), "") for one in kernels}) == len(kernels) > 50


def test_only_the_watched_files_tell_numba_how_to_compile():
    speaking = set(modules_with(r"^\s*(from|import) (numba|llvmlite)|compiled_as"))
    assert speaking == {*COMPILER_MODULES, "bateia.runtime.fingerprints"}


@pytest.mark.parametrize("name", ["lanes", "bits", "objects"])
def test_instructions_take_nothing_from_a_file_that_is_not_watched(name):
    source = (PACKAGE / "runtime" / f"{name}.py").read_text(encoding="utf-8")
    imported = set(re.findall(r"(?:from|import) (bateia[\w.]*)", source))
    assert imported <= {*COMPILER_MODULES, "bateia.runtime.arrays"}  # that one names types
