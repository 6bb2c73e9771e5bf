"""How far each sheet of an xlsx or ods workbook reaches, found without loading it.

The reader allocates every cell of a sheet's rectangle, and aborts the process if it cannot.
"""

import posixpath
import zipfile
from collections.abc import Iterator
from typing import IO, NamedTuple
from xml.etree import ElementTree

import polars as pl

# A cell with content. One that only has a format closes its own tag.
_CELL = r'<(?:\w+:)?c\s(?:[^>]*\s)?r=["\x27][A-Z]{1,3}[0-9]{1,9}["\x27](?:[^>]*[^/>])?>'
_REFERENCE = r'\sr=["\x27](?<column>[A-Z]+)(?<row>[0-9]+)'
_BYTES_AT_ONCE = 1 << 23
_ODS_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_ODS_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"


class SheetOutline(NamedTuple):
    """How many cells of a sheet have content, and the last row and column that do, from 1."""

    filled: int = 0
    height: int = 0
    width: int = 0

    def including(self, filled: int, row: int, column: int) -> "SheetOutline":
        """Widen the outline by so many filled cells, which reach this row and column."""
        return SheetOutline(self.filled + filled, max(self.height, row), max(self.width, column))


class SheetPart(NamedTuple):
    """Says where a sheet is in an xlsx archive, and whether it is hidden."""

    path: str
    is_hidden: bool


def sheet_parts(archive: zipfile.ZipFile) -> dict[str, SheetPart]:
    """Find each sheet of an xlsx workbook, by name. Any other workbook gives none."""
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


def xlsx_outline(sheet: IO[bytes]) -> SheetOutline:
    """Measure a sheet of an xlsx workbook from the references of its cells."""
    outline, rest = SheetOutline(), ""
    while chunk := sheet.read(_BYTES_AT_ONCE):
        text = rest + chunk.decode("latin-1")
        rest = text[text.rfind("<") :][:1000]  # a tag may go on in the next chunk
        tags = pl.Series([text]).str.extract_all(_CELL).explode()
        if len(cells := tags.str.extract_groups(_REFERENCE).struct.unnest().drop_nulls()):
            row = int(cells["row"].cast(pl.Int64).to_numpy().max())
            column = max(map(_column_number, cells["column"].unique()))
            outline = outline.including(len(cells), row, column)
    return outline


def ods_outlines(content: IO[bytes]) -> Iterator[tuple[str, SheetOutline]]:
    """Name and measure each sheet of an ods workbook, where one tag can stand for many cells."""
    outline, row = SheetOutline(), 0
    for _, element in ElementTree.iterparse(content):
        if element.tag == _ODS_TABLE + "table-row":
            rows = int(element.get(_ODS_TABLE + "number-rows-repeated", 1))
            row, column = row + rows, 0
            for cell in element:
                columns = int(cell.get(_ODS_TABLE + "number-columns-repeated", 1))
                column += columns
                if _ODS_TYPE in cell.attrib or _ODS_TABLE + "formula" in cell.attrib:
                    outline = outline.including(rows * columns, row, column)
            element.clear()
        elif element.tag == _ODS_TABLE + "table":
            yield element.get(_ODS_TABLE + "name", ""), outline
            outline, row = SheetOutline(), 0


def _column_number(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**at for at, letter in enumerate(letters[::-1]))
