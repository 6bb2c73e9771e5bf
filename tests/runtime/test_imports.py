import pytest

HEAVY = {
    "llvmlite",
    "matplotlib",
    "numba",
    "numpy",
    "pandas",
    "polars",
    "pyarrow",
    "scipy",
    "sklearn",
}
HELP = "from bateia.cli import main; assert main({}) == 0"


@pytest.mark.parametrize(
    ("script", "unwanted"),
    [
        ("import bateia; dir(bateia); bateia.Limits()", HEAVY | {"cyclopts", "rich"}),
        (HELP.format(["--help"]), HEAVY),
        (HELP.format(["cluster", "--help"]), HEAVY),
        ("import bateia.metrics", {"pandas", "polars", "sklearn"}),
        ("import bateia; bateia.Segmentation, bateia.Rules", {"matplotlib"}),
        ("import bateia; bateia.cluster", {"bateia.association", "bateia.store"}),
    ],
    ids=["import", "help", "command help", "metrics", "results", "groups"],
)
def test_nothing_heavy_loads_before_it_is_needed(printed, script, unwanted):
    loaded = set(printed(f"{script}; import sys; print(*sys.modules)"))
    assert "bateia" in loaded
    assert loaded & unwanted == set()
