"""The setting of the doctests in `src`, kept here so that it stays out of the wheel."""

import os
import shutil

import pytest

import bateia

# Tests expect English, whatever the developer has chosen.
os.environ.pop("BATEIA_LANG", None)


@pytest.fixture(autouse=True)
def doctest_setting(request):
    """Run a doctest with `bateia` imported, in a temporary folder that has `examples/`."""
    if isinstance(request.node, pytest.DoctestItem):
        folder = request.getfixturevalue("tmp_path")
        shutil.copytree(request.config.rootpath / "examples", folder / "examples")
        request.getfixturevalue("monkeypatch").chdir(folder)
        request.getfixturevalue("doctest_namespace")["bateia"] = bateia
