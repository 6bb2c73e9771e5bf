"""The display of a result that has no page of its own."""

from typing import TYPE_CHECKING

from bateia.results.speaking import Speaking

if TYPE_CHECKING:
    from bateia.report.glances import Glance


class Displayed(Speaking):
    """A result that a notebook shows as a headline and one small table."""

    def _repr_html_(self) -> str:
        return self._glance().html()

    def _glance(self) -> "Glance":
        """What to show. It must take no long work."""
        raise NotImplementedError
