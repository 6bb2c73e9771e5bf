"""The example notebooks run from their own folder, and long work shows a bar that clears."""

from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

FOLDER = Path(__file__).parents[2] / "examples" / "notebooks"
# What each lesson's sentences say that the reader will see.
SHOWN = {
    "groups": ["The inertia is 192.", "inertia of 10.33", "(100.0, 1.0)", "7.2"],
    "grupos": ["A inércia é 192.", "inércia de 10,33", "(100.0, 1.0)", "7.2"],
    "rules": ["4 rules", "0.70", "4 rules remain", "Tablet → TV, Smartphone"],
    "regras": ["4 regras", "0,70", "Tablet → TV, Smartphone"],
}
LONG_WORK = """
import time
from bateia.results.speaking import takes_lang
from bateia.runtime import progress
from bateia.text import Message

@takes_lang
def work(seconds, lang):
    with progress.task(Message("progress.silhouette"), 2) as advance:
        advance()
        time.sleep(seconds)
"""


def executed(notebook, client=NotebookClient):
    return client(notebook, timeout=600, resources={"metadata": {"path": FOLDER}}).execute()


@pytest.mark.parametrize("name", SHOWN)
def test_a_notebook_is_valid_and_holds_no_outputs(name):
    notebook = nbformat.read(FOLDER / f"{name}.ipynb", 4)
    nbformat.validate(notebook)
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in notebook.cells)


@pytest.mark.slow
@pytest.mark.parametrize("name", SHOWN)
def test_a_notebook_shows_what_its_text_says(name):
    notebook = executed(nbformat.read(FOLDER / f"{name}.ipynb", 4))
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    displays = [output.get("data", {}) for output in outputs]
    text = "".join(output.get("text", "") for output in outputs)
    text += "".join(one.get("text/html") or one.get("text/plain", "") for one in displays)
    assert [words for words in SHOWN[name] if words not in text] == []
    assert any("image/png" in one for one in displays)
    assert "Warning" not in text


@pytest.mark.slow
def test_long_work_shows_a_bar_that_clears_and_short_work_shows_none():
    drawn = []

    class Watching(NotebookClient):
        def process_message(self, msg, cell, cell_index):
            if "display_data" in msg["msg_type"]:
                drawn.append(msg["content"]["data"]["text/html"])
            return super().process_message(msg, cell, cell_index)

    sources = LONG_WORK, "work(0, lang='pt')", "work(1.6, lang='pt')"
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    _, short, long = executed(notebook, Watching).cells
    assert '<progress value="1" max="2"' in drawn[0]
    assert "silhueta" in drawn[0].lower()
    assert short.outputs == []
    assert [output.data["text/html"] for output in long.outputs] == [""]
