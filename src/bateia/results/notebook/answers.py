"""A model's plain answers, with a display. They hold and compare as the plain ones do."""

from dataclasses import asdict, astuple
from typing import TYPE_CHECKING

from bateia.models.groups import Why
from bateia.models.offers import Recommendation
from bateia.results.notebook.display import Displayed

if TYPE_CHECKING:
    from bateia.report.glances import Glance


class Recommendations(Displayed, list[Recommendation]):
    """A list of offers that shows each with its main reason."""

    def __repr__(self) -> str:
        return self._glance().text() if self else "[]"

    def _glance(self) -> "Glance":
        from bateia.report.glances import of_offers

        return of_offers(self)


class DisplayedWhy(Displayed, Why):
    """A row's reasons, which show as a table of the columns that count most."""

    @classmethod
    def of(cls, why: Why) -> Why:
        return cls(**asdict(why))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Why) and astuple(self) == astuple(other)

    def __repr__(self) -> str:
        return self._glance().text()

    def _glance(self) -> "Glance":
        from bateia.report.glances import of_why

        return of_why(self)
