"""A folder, a glob or a Dask DataFrame as parts that workers read."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from bateia.errors import InputError
from bateia.runtime.distributed.dask_blocks import DaskBlocks
from bateia.runtime.distributed.scheduler import Scheduler
from bateia.runtime.limits import Limits
from bateia.tables.grid import Table
from bateia.tables.options import Reading
from bateia.tables.parts.file_parts import ParquetRows, Part, parts_of
from bateia.tables.reading import files, frames
from bateia.tables.reading.folders import files_in, one_of_many
from bateia.text import Message

Result = TypeVar("Result")


@dataclass(frozen=True)
class FramePart:
    frame: Any
    path = None

    def table(self) -> Table:
        return frames.from_memory(self.frame)

    source = table


AnyPart = Part | FramePart


@dataclass(frozen=True)
class Dataset:
    parts: DaskBlocks[AnyPart]
    paths: list[Path | None]
    """Each part's file."""
    notes: list[Message]
    is_parquet: bool = False

    def is_worth_keeping(self, size: int) -> bool:
        """Parquet is quicker to read again than to spill to disk and fetch back."""
        scheduler = self.parts.scheduler
        return not self.is_parquet or 3 * size <= scheduler.memory_a_thread * scheduler.threads

    def map_numbered(self, work: Callable[..., Result], *shared: Any) -> list[Result | None]:
        """`work` gets a part and its number."""
        numbered = self.parts.derive_each(_with_number, range(len(self.parts)))
        return numbered.map(_in_numbered_part, work, *shared)

    def of_largest(self, work: Callable[..., Result], *shared: Any) -> Result:
        """Work on one part, of the largest file, since a few lines can look like anything."""
        sizes = [path.stat().st_size if path else 0 for path in self.paths]
        for part in sorted(range(len(sizes)), key=lambda part: -sizes[part]):
            found: Result | None = self.parts.only([part]).map(in_part, work, *shared)[0]
            if found:
                return found
        raise InputError(Message("reading.no_rows"))

    def only(self, chosen: list[int]) -> "Dataset":
        if not chosen:
            raise InputError(Message("reading.no_rows"))
        return replace(self, parts=self.parts.only(chosen), paths=[self.paths[at] for at in chosen])


def open_dataset(data: Any, reading: Reading, limits: Limits, scheduler: Scheduler) -> Dataset:
    if frames.is_dask(data):
        partitions = DaskBlocks[Any]([(part,) for part in data.to_delayed()], scheduler)
        return Dataset(partitions.derive(FramePart), [None] * len(partitions), [])
    if not files.is_path(data):
        raise InputError(Message("parts.in_memory", kind=type(data).__name__))
    paths, notes = files_in(Path(data))
    by_file = DaskBlocks.of(paths, scheduler).map(_parts_of, reading, limits)
    if not (parts := [part for found in by_file for part in found]):
        raise InputError(Message("reading.no_rows"))
    is_parquet = all(isinstance(part, ParquetRows) for part in parts)
    return Dataset(DaskBlocks.of(parts, scheduler), [one.path for one in parts], notes, is_parquet)


def in_part(part: AnyPart, work: Callable[..., Result], *shared: Any) -> Result | None:
    """None for a part without rows. An error names the part's file."""
    if part.path is None:
        return work(part, *shared) if len(part.frame) else None
    with one_of_many(part.path):
        return work(part, *shared)
    return None


def _with_number(part: AnyPart, number: int) -> tuple[AnyPart, int]:
    return part, number


def _in_numbered_part(
    numbered: tuple[AnyPart, int], work: Callable[..., Result], *shared: Any
) -> Result | None:
    return in_part(numbered[0], work, numbered[1], *shared)


def _parts_of(path: Path, reading: Reading, limits: Limits) -> list[Part]:
    with one_of_many(path):
        return parts_of(path, reading, limits)
    return []
