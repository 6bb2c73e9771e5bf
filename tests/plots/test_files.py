import sys
from xml.etree import ElementTree

import pytest
from matplotlib import pyplot

import bateia


def test_a_command_writes_each_kind_that_applies(run, tmp_path):
    (tmp_path / "rows.csv").write_text("age\n21\n22\n35\n35\n60\n64\n")
    flags = "--k", 1, "--method", "kmeans", "--plots", tmp_path / "new", "--plot-format", "svg"
    code, _, said = run("cluster", tmp_path / "rows.csv", *flags)
    files = sorted((tmp_path / "new").iterdir())
    assert [file.stem for file in files] == ["dendrogram", "elbow", "map", "profiles"]
    assert all(ElementTree.parse(file).getroot().tag.endswith("svg") for file in files)
    assert (code, "map.svg" in said, pyplot.get_fignums()) == (0, True, [])


@pytest.mark.parametrize("command", [["cluster"], ["explain", "--groups=a"], ["rules"], ["sales"]])
@pytest.mark.parametrize("folder", ["file", "missing/plots"])
def test_the_folder_is_checked_before_the_input_is_read(run, tmp_path, command, folder):
    (tmp_path / "file").write_text("kept")
    code, _, said = run(*command, tmp_path / "absent.csv", "--plots", tmp_path / folder)
    assert (code, "Plots cannot be written" in said) == (2, True)


def test_without_matplotlib_the_error_names_the_extra(found, run, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(bateia.InputError, match=r"bateia\[plot\]"):
        found.plot()
    assert "bateia[plot]" in run("rules", "absent.csv", "--plots", tmp_path)[2]
