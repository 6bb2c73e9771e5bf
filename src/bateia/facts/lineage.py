"""How the groups of a refit descend from those of an earlier model."""

from dataclasses import dataclass
from typing import Any

from bateia.clustering.quality.matching import GroupChange
from bateia.text import Message


@dataclass(frozen=True)
class Lineage:
    """What `like=` found."""

    earlier_names: list[Message]
    earlier_numbers: list[int | None]
    """The earlier group that each group matches, if any."""
    changes: list[GroupChange]
    unmoved: float
    """The share of the rows that the earlier model puts in the group that matches theirs."""
    has_own_names: bool
    """Whether the earlier groups had been renamed."""

    @property
    def kept_names(self) -> dict[int, Message]:
        matches = enumerate(self.earlier_numbers)
        return {group: self.earlier_names[old] for group, old in matches if old is not None}

    @property
    def summary(self) -> Message:
        if not self.kept_names:
            return Message("like.none_match")
        counts = {"matched": len(self.kept_names), "k": len(self.earlier_numbers)}
        return Message("like.summary", unmoved=self.unmoved, **counts)

    @property
    def news(self) -> list[Message]:
        """A sentence for each change, and for each group that could not keep its number."""
        said = [
            Message(f"like.{kind}", earlier=list(map(self._earlier, earlier)), later=later)
            for kind, earlier, later in self.changes
        ]
        return said + [
            Message("like.renumbered", earlier=self._earlier(old), group=group)
            for group, old in enumerate(self.earlier_numbers)
            if old not in (None, group)
        ]

    def to_dict(self) -> dict[str, Any]:
        return {
            "earlier_names": list(map(str, self.earlier_names)),
            "matches": list(self.earlier_numbers),
            "unmoved": self.unmoved,
            "changes": [change._asdict() for change in self.changes],
        }

    def _earlier(self, group: int) -> Message:
        return Message("like.group", number=group, name=self.earlier_names[group])
