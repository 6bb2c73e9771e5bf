import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from bateia.cli import main

ROOT = Path(__file__).parents[1]
DATA = ROOT.parent / "shared" / "data"

# Small inputs would run as Python. The tests are of the machine code, also in their subprocesses.
os.environ.setdefault("BATEIA_COMPILE", "always")

# No deadline: a property's first example may compile a kernel.
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.register_profile("quick", settings.get_profile("seeded"), max_examples=10)
settings.load_profile("seeded")

# These read public data, or start an interpreter, a browser or a cluster.
SLOW_FIXTURES = {"data", "python", "browser", "firefox", "visit_in_each", "client"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Mark as slow every test that uses a slow fixture, before `-m` chooses among them."""
    for item in items:
        if SLOW_FIXTURES.intersection(item.fixturenames):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session")
def data():
    """The path of a public data file. The test is skipped where that file is absent."""

    def find(name):
        if not (DATA / name).exists():
            pytest.skip(f"needs the public data file ../shared/data/{name}")
        return DATA / name

    return find


@pytest.fixture(scope="session")
def examples():
    return ROOT / "examples"


@pytest.fixture
def write(tmp_path):
    """Save text or bytes in a new file, exactly as given."""

    def save(content, name="input.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


@pytest.fixture
def run(capsys):
    """Run a command; give its exit code, standard output and standard error."""

    def command(*words):
        code = main([str(word) for word in words])
        return code, *capsys.readouterr()

    return command
