"""Bringing what an older format version saved up to date."""

from dataclasses import replace

from bateia.tables.preparing.preparation import Step


def migrated_step(step: Step) -> Step:
    """Give a step of format version 1 its `is_filled`, which only its sentences recorded."""
    if step.is_filled is not None:
        return step
    is_filled = any(action.key in ("action.median", "action.shares") for action in step.actions)
    return replace(step, is_filled=is_filled)
