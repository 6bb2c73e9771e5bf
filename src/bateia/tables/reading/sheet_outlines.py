"""How far each sheet of an xlsx workbook reaches, found without loading it.

The reader allocates every cell of a sheet's rectangle, and aborts the process if it cannot.
"""

import posixpath
import zipfile
from typing import IO, NamedTuple
from xml.etree import ElementTree

import polars as pl

# A cell with content. One that only has a format closes its own tag.
_CELL = r'<(?:\w+:)?c\s(?:[^>]*\s)?r=["\x27][A-Z]{1,3}[0-9]{1,9}["\x27](?:[^>]*[^/>])?>'
_REFERENCE = r'\sr=["\x27](?<column>[A-Z]+)(?<row>[0-9]+)'
_BYTES_AT_ONCE = 1 << 23


class SheetOutline(NamedTuple):
    """The rows and the columns, counted from 1, in which a sheet has content."""

    rows: set[int]
    columns: set[int]

    @property
    def height(self) -> int:
        return max(self.rows, default=0)

    @property
    def width(self) -> int:
        return max(self.columns, default=0) - min(self.columns, default=1) + 1


class SheetPart(NamedTuple):
    path: str
    is_hidden: bool


def sheet_parts(archive: zipfile.ZipFile) -> dict[str, SheetPart]:
    """By name, where in the archive each sheet is. Empty for a workbook that is not xlsx."""
    listing, links = "xl/workbook.xml", "xl/_rels/workbook.xml.rels"
    if not {listing, links} <= set(archive.namelist()):
        return {}
    paths = {
        link.attrib["Id"]: posixpath.join("/xl", link.attrib["Target"]).lstrip("/")
        for link in ElementTree.fromstring(archive.read(links))
    }
    parts = {}
    for sheet in ElementTree.fromstring(archive.read(listing)).iterfind("{*}sheets/{*}sheet"):
        facts = {name.rpartition("}")[2]: value for name, value in sheet.attrib.items()}
        is_hidden = facts.get("state", "visible") != "visible"
        parts[facts["name"]] = SheetPart(paths[facts["id"]], is_hidden)
    return parts


def outline_of(sheet: IO[bytes]) -> SheetOutline:
    rows, columns, rest = set[int](), set[str](), ""
    while chunk := sheet.read(_BYTES_AT_ONCE):
        text = rest + chunk.decode("latin-1")
        rest = text[text.rfind("<") :][:1000]  # a tag may go on in the next chunk
        tags = pl.Series([text]).str.extract_all(_CELL).explode()
        cells = tags.str.extract_groups(_REFERENCE).struct.unnest().drop_nulls()
        rows.update(cells["row"].cast(pl.Int64).unique())
        columns.update(cells["column"].unique())
    return SheetOutline(rows, set(map(_column_number, columns)))


def _column_number(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**at for at, letter in enumerate(letters[::-1]))
