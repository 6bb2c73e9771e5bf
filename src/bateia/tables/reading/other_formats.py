"""Files that hold no table that Bateia reads, named for what they are."""

import re
import zipfile

from bateia.tables.reading.failures import PathError
from bateia.text import Message

# How each format's files begin.
_DATA_FORMATS = {
    "SAS": rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}LIBRARY",
    "R": rb"RD[XA][23]\n|X\n\0\0\0",
    "SQLite": rb"SQLite format 3\0",
    "DuckDB": rb".{8}DUCK.\0",
    "Arrow (Feather)": rb"ARROW1\0|FEA1\0",
    "Arrow stream": rb"\xff{4}..\0\0",
    "ORC": rb"ORC.*[\0-\x08]",
    "MATLAB": rb"MATLAB \d\.\d MAT-file",
    "HDF5": rb"\x89HDF",
    "NumPy": rb"\x93NUMPY",
    "pickle": rb"\x80[\x02-\x05]",
    "JSON": rb'\s*\[?\s*\{\s*"[^"\n]*"\s*:|\s*\[\s*\[',
    "HTML": rb"(?i:\s*<(!doctype html|html|table))",
    "XML": rb"<\?xml ",
    "PDF": rb"%PDF-",
}
_ARCHIVES = {
    "bzip2": rb"BZh\d1AY&SY",
    "xz": rb"\xfd7zXZ",
    "Zstandard": rb"\x28\xb5\x2f\xfd",
    "7z": rb"7z\xbc\xaf",
    "RAR": rb"Rar!\x1a",
    "tar": rb".{257}ustar(  )?\0",
}


def refuse_other_format(path: str, content: bytes) -> None:
    """Raise an error that names the file's format, if it is one that Bateia does not read."""
    for key, formats in (("reading.other_format", _DATA_FORMATS), ("reading.archive", _ARCHIVES)):
        for name, beginning in formats.items():
            if re.match(beginning, content[:1000], re.DOTALL):
                raise PathError(Message(key, path=path, format=name))


def refuse_other_zip(path: str, archive: zipfile.ZipFile) -> None:
    """Raise an error that names what a zip is, unless it is a workbook."""
    members = archive.namelist()
    if "model.json" in members:
        raise PathError(Message("reading.model", path=path))
    if "word/document.xml" in members:
        raise PathError(Message("reading.other_format", path=path, format="Word"))
    if not any(name.lower().startswith("xl") or name == "content.xml" for name in members):
        raise PathError(Message("reading.archive", path=path, format="zip"))
