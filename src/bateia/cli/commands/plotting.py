"""`--plots`: every plot that applies to a result, as files in a folder."""

import os
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Group, Parameter

from bateia.errors import InputError
from bateia.plots import GROUP_KINDS, PLOT_FORMATS, RULE_KINDS, require_matplotlib
from bateia.runtime.arguments import one_of
from bateia.text import Message, say


@Parameter(name="*", group=Group.create_ordered(say("plot.flags")))
@dataclass(frozen=True, kw_only=True)
class PlotFlags:
    """Where plots are written, and in which format."""

    plots: Annotated[Path | None, Parameter(help=say("plot.folder_flag"))] = None
    plot_format: Annotated[str | None, Parameter(help=say("plot.format_flag"))] = None

    def check(self, inputs: Sequence[Path | None], outputs: Sequence[Path | None]) -> None:
        """Refuse, before the long work, whatever would keep the plots from being written."""
        from bateia.tables.writing.destinations import check_destination, refuse_url, target_of

        one_of("--plot-format", self._format, PLOT_FORMATS)
        if self.plots is None:
            return
        require_matplotlib()
        folder = self.plots.expanduser()
        refuse_url(folder)
        nearest = folder if os.path.lexists(folder) else folder.parent
        taken = [path.expanduser() for path in (*inputs, *outputs) if path]
        is_taken = target_of(folder) in (target_of(path.expanduser()) for path in outputs if path)
        if is_taken or not (os.path.isdir(nearest) and os.access(nearest, os.W_OK)):
            raise InputError(Message("plot.no_folder", path=str(folder)))
        for kind in (*GROUP_KINDS, *RULE_KINDS) if folder.is_dir() else ():
            check_destination(folder / f"{kind}.{self._format}", *taken)

    def write(self, *results: Any) -> tuple[list[Path], list[str]]:
        """Write the plots that apply to each result. Give the files, and any notes."""
        if self.plots is None:
            return [], [say("plot.format_alone")] * bool(self.plot_format)
        # Matplotlib warns of each missing letter, in English; one note says it instead.
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            written = [path for result in results for path in self._write(result, self.plots)]
        notes = [say("plot.no_glyph")] * any("Glyph" in str(one.message) for one in caught)
        return written, notes if written else [say("plot.none_written")]

    @property
    def _format(self) -> str:
        return (self.plot_format or PLOT_FORMATS[0]).lower()

    def _write(self, result: Any, folder: Path) -> list[Path]:
        from bateia.plots.slide import write_image
        from bateia.results.base import painters_of
        from bateia.tables.writing.destinations import replacing, reporting_failure

        written = []
        for kind, paint in painters_of(result):
            written.append(folder.expanduser() / f"{kind}.{self._format}")
            with reporting_failure(folder):
                written[-1].parent.mkdir(exist_ok=True)
            with replacing(written[-1]) as draft:
                write_image(paint, draft, self._format)
        return written
