"""The notes of a table's parts are located in their files and told once."""

import pickle
from pathlib import Path

from bateia.tables.part_notes import FooterTotalNote, MismatchNote, located, merged
from bateia.text import Count, Location, Message


def test_counts_add_up_for_each_column_and_the_first_example_stays():
    def words(column, cells, line):
        cell = Location("common.cell", value="x", place=Location("common.line", line=line))
        return Message("columns.words", column=column, cells=Count(cells), cell=cell)

    notes = merged([words("a", 1, 5), words("b", 2, 6), words("a", 3, 7), words("a", 1, 8)])
    assert list(map(str, notes)) == [str(words("a", 5, 5)), str(words("b", 2, 6))]


def test_lists_unite_and_a_note_keeps_its_kind():
    (note,) = merged(MismatchNote("predict.extra", columns=list(names)) for names in ("ab", "bc"))
    assert isinstance(note, MismatchNote)
    assert str(note).endswith("a, b, c.")


def test_total_rows_of_several_files_are_counted_in_any_grouping():
    total = FooterTotalNote(Location("common.line", line=9))
    notes = [located([total], Path(f"{name}.csv"))[0] for name in "abcd"]
    (note,) = merged(pickle.loads(pickle.dumps(merged(notes[:2]) + merged(notes[2:]))))
    assert "4 Total rows" in str(note)
    assert "a.csv" in str(note)
