"""`bateia inspect`."""

from bateia.cli.flags import (
    BasketFlags,
    ColumnFlags,
    File,
    LookFlags,
    ReadingFlags,
    SurveyFlags,
    command_line,
)
from bateia.cli.terminal import Terminal


def inspect(
    file: File,
    /,
    *,
    chosen: ColumnFlags = ColumnFlags(),
    survey: SurveyFlags = SurveyFlags(),
    baskets: BasketFlags = BasketFlags(),
    reading: ReadingFlags = ReadingFlags(),
    output: LookFlags = LookFlags(),
) -> None:
    """Print how a file is read, and the command to run on it next."""
    from bateia.cli.views.inspection import show
    from bateia.tables.baskets.loading import BasketReading
    from bateia.tables.surveys.questions import SurveyOptions
    from bateia.workflows import inspection

    options = BasketReading(**baskets.given(), **reading.given())
    asked = SurveyOptions(**survey.parsed())
    found = inspection.look_at(
        file, options, output.limits(), chosen.columns, chosen.exclude, asked
    )
    kept = (
        chosen.retyped() + survey.retyped()
        if found.next_command == "cluster"
        else baskets.retyped()
    )
    next_command = command_line(
        found.next_command, str(file), *found.next_flags, *kept, *reading.retyped()
    )
    terminal = Terminal()
    if output.json:
        terminal.json(found.to_dict() | {"next": next_command})
    else:
        show(found, next_command, terminal)
