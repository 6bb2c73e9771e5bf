"""A result as a folder of Parquet parts: whole or not at all."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from bateia.errors import InputError
from bateia.tables.reading.folders import files_in
from bateia.tables.writing.destinations import (
    refuse_url,
    reporting_failure,
    scratch_folder,
    target_of,
)
from bateia.text import Message

_PART = re.compile(r"part-\d{6}\.parquet")


def check_folder(out: Path, source: Path, *other_inputs: Path) -> None:
    """Refuse a folder that cannot take a result in parts.

    Only an earlier result is ever replaced, and never one that is being read.
    """
    refuse_url(out)
    if out.suffix.lower() in (".csv", ".xlsx"):
        raise InputError(Message("parts.out_is_folder", path=str(out)))
    if not out.parent.is_dir():
        raise InputError(Message("writing.no_folder", path=str(out)))
    place = target_of(out)
    if place.is_relative_to(target_of(source.expanduser())) or any(
        target_of(file).is_relative_to(place) for file in [*files_in(source)[0], *other_inputs]
    ):
        raise InputError(Message("parts.out_in_input", path=str(out)))
    if out.is_file() or (out.is_dir() and not all(_PART.fullmatch(f.name) for f in out.iterdir())):
        raise InputError(Message("parts.out_taken", path=str(out)))


def write_part(table: pl.DataFrame, draft: Path, number: int) -> None:
    """Write one numbered part into a draft folder."""
    with reporting_failure(draft):
        table.write_parquet(draft / f"part-{number:06d}.parquet")


def write_parts(batches: Iterable[pl.DataFrame], out: Path) -> None:
    """Write a table as a folder with a part for each batch, whole or not at all."""
    with replacing_folder(out) as draft:
        for number, batch in enumerate(batches):
            write_part(batch, draft, number)


@contextmanager
def replacing_folder(out: Path) -> Iterator[Path]:
    """Give a draft for `write_part`, which takes the place of `out` only once it is whole."""
    out = target_of(out)

    def put_back(folder: Path) -> None:
        if (folder / "old").exists() and not out.exists():
            (folder / "old").rename(out)

    with reporting_failure(out), scratch_folder(out.parent, put_back) as folder:
        draft = folder / "draft"
        draft.mkdir()
        yield draft
        _settle_types(sorted(draft.iterdir()))
        if out.exists():
            out.rename(folder / "old")
        draft.rename(out)


def _settle_types(parts: list[Path]) -> None:
    """Rewrite the parts whose types differ from those that all can share.

    A column can be numbers in one part and text in the next, which no reader would take.
    """
    empty = [pl.scan_parquet(part, glob=False).clear() for part in parts]
    common = pl.concat(empty, how="diagonal_relaxed").collect()
    for part, own in zip(parts, empty, strict=True):
        if own.collect_schema() != common.schema:
            rows = pl.read_parquet(part.read_bytes())
            pl.concat([common, rows], how="diagonal_relaxed").write_parquet(part)
