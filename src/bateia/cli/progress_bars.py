"""Progress on standard error: bars on a terminal, and only for work that lasts."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from rich.console import Console, RenderableType
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from bateia.runtime.progress import Advance
from bateia.text import Message, say

# A judgement: a bar for shorter work would only flicker.
_QUIET_SECONDS = 0.4


class _LastingProgress(Progress):
    """Draws a task's bar only once the task has lasted a moment."""

    def get_renderables(self) -> Iterable[RenderableType]:
        yield self.make_tasks_table(
            task for task in self.tasks if (task.elapsed or 0) > _QUIET_SECONDS
        )


class ProgressBars:
    """Listens to the library's progress, and shows it."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self._told_of_compiling = False
        columns = (
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            MofNCompleteColumn(),
            TimeElapsedColumn(),
        )
        self._bars = _LastingProgress(
            *columns, console=console, transient=True, redirect_stdout=False
        )

    def shown(self) -> AbstractContextManager[object]:
        return self._bars if self._console.is_terminal else nullcontext()

    @contextmanager
    def task(self, label: Message, steps: int) -> Iterator[Advance]:
        """Show a bar for as long as the `with` block lasts."""
        task = self._bars.add_task(str(label), total=steps)
        try:
            yield lambda: self._bars.advance(task)
        finally:
            self._bars.remove_task(task)

    def compiling(self) -> None:
        """Say, once, that the wait is for the compiler."""
        if not self._told_of_compiling:
            self._told_of_compiling = True
            self._console.print(
                say("terminal.compiling"), style="dim", highlight=False, soft_wrap=True
            )
