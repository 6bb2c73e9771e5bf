"""Handing a result over: as a report, in a notebook, or as a saved model.

These are the one place where a result calls upwards, so the imports are local.
"""

from typing import Any

from bateia.tables.reading.files import FilePath
from bateia.tables.writing.destinations import check_extension, replacing
from bateia.text import in_language


class Reportable:
    _command = ""
    """The call or command line that made the result."""

    def report(self, path: FilePath, lang: str | None = None) -> None:
        """Write one HTML file that works offline. `lang` is "en", the default, or "pt"."""
        check_extension(path, "report")
        with in_language(lang), replacing(path) as draft:
            draft.write_text(self._page(), encoding="utf-8")

    def _page(self) -> str:
        from bateia.report import page

        return page(self, self._command, **self._page_options())  # type: ignore[arg-type]

    def _page_options(self) -> dict[str, Any]:
        return {}

    def _repr_html_(self) -> str:
        from bateia.report import compact

        return compact(self)  # type: ignore[arg-type]


class Savable(Reportable):
    def save(self, path: FilePath) -> None:
        """Write a model for `bateia.load`, `bateia predict`, `recommend` or `serve`."""
        from bateia.store.archive import save

        save(self, path)
