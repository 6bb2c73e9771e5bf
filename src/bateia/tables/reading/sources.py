"""Open whatever the user passed as a table."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from bateia.errors import InputError
from bateia.runtime.forks import require_polars_threads
from bateia.runtime.limits import Limits, limit_error
from bateia.tables.grid import BEGINNING_ROWS, Table
from bateia.tables.options import Reading, unused_notes
from bateia.tables.reading import files
from bateia.tables.reading.delimited import Delimited
from bateia.tables.reading.frames import from_memory
from bateia.tables.reading.locate_table import find_table
from bateia.tables.reading.other_formats import refuse_other_format
from bateia.tables.reading.parquet import read_parquet
from bateia.tables.reading.value_labels import read_labelled
from bateia.tables.reading.workbook import Sheet
from bateia.text import Message

_SEPARATOR_WORDS = {"\t": "common.tab", " ": "common.space"}


@dataclass(frozen=True)
class TextFile:
    """Holds a decoded text file, which may be a table or a basket a line."""

    content: Delimited
    encoding: str
    limits: Limits
    is_fimi: bool = False
    has_bom: bool = False
    notes: list[Message] = field(default_factory=list)

    @classmethod
    def of(cls, path: str, content: bytes, reading: Reading, limits: Limits) -> "TextFile":
        """Decode a file's bytes, or a range of them."""
        text, encoding = files.as_utf8(content, reading.encoding)
        is_fimi = ".dat" in Path(path).suffixes
        lines = Delimited(text, reading.separator)
        notes = files.encoding_notes(encoding, reading.encoding) + lines.notes
        return cls(lines, encoding, limits, is_fimi, files.has_bom(content), notes)

    def table(self, reading: Reading) -> Table:
        """Find the table in the text."""
        separator = self.content.table_separator()
        table, _ = find_table(self.content.grid(separator, self.limits), reading)
        facts = [self.fact(separator), *table.facts]
        return self.as_source_of(replace(table, separator=separator, facts=facts))

    def as_source_of(self, table: Table) -> Table:
        """Add to a table of this text how the text was written."""
        notes = self.notes + table.notes
        return replace(table, encoding=self.encoding, has_bom=self.has_bom, notes=notes)

    def beginning(self, reading: Reading) -> Table:
        """The table in the first few lines."""
        head = Delimited(
            "".join(self.content.head[:BEGINNING_ROWS]).encode(), self.content.table_separator()
        )
        return replace(self, content=head).table(reading)

    def fact(self, separator: str) -> Message:
        """Say how the text was read: its encoding and separator."""
        word = _SEPARATOR_WORDS.get(separator)
        return Message(
            "fact.text",
            encoding=self.encoding,
            separator=Message(word) if word else f'"{separator}"',
        )


Source = TextFile | Sheet | Table


def open_file(file: files.File, reading: Reading, limits: Limits) -> Source:
    """Read a file as text, a sheet or a table, by what its bytes show it to be."""
    require_polars_threads()
    path, content = files.name_of(file), files.read_bytes(file, limits)
    refuse_other_format(path, content)
    match files.format_of(content):
        case "workbook":
            return Sheet(path, content, reading.sheet, limits)
        case "parquet":
            return read_parquet(path, content, limits)
        case "labelled":
            return read_labelled(path, content, limits)
        case "text":
            return TextFile.of(path, content, reading, limits)


def open_table(data: Any, reading: Reading, limits: Limits) -> Table:
    """Give the table in a file or in data held in memory."""
    if files.is_file(data):
        data = open_file(data, reading, limits)
    elif not isinstance(data, Table):
        data = from_memory(data, limits)
    return table_of(data, reading, limits)


def table_of(source: Source, reading: Reading, limits: Limits) -> Table:
    """Give a source's table, checked for its width and with a note on unused options."""
    table = source if isinstance(source, Table) else source.table(reading)
    if table.cells.width > limits.columns:
        raise limit_error(limits, "columns", found=table.cells.width)
    if not table.cells.width:
        raise InputError(Message("reading.no_columns"))
    return replace(table, notes=once_each(table.notes + unused_notes(reading, table)))


def once_each(notes: list[Message]) -> list[Message]:
    """The notes without repeats: a table that is already open may be passed in again."""
    return list({str(note): note for note in notes}.values())
