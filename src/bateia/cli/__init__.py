"""The `bateia` command. Heavy imports wait inside the commands, so that `--help` is quick."""

import errno
import os
import re
import sys
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from importlib import import_module

from cyclopts import (
    App,
    CoercionError,
    CycloptsError,
    MissingArgumentError,
    Parameter,
    UnknownCommandError,
    UnknownOptionError,
)

import bateia
from bateia.cli.terminal import Terminal, prepare_streams
from bateia.text import Message, in_language, language, say

_COMMANDS = (
    "inspect",
    "sales",
    "cluster",
    "explain",
    "itemsets",
    "rules",
    "recommend",
    "predict",
    "compare",
    "sql",
    "serve",
)
# The usual exit codes for wrong usage, and for Ctrl-C.
_BAD_INPUT, _INTERRUPTED = 2, 130
_WRITE_FAILURES = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.EBADF)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit code. What a user can put right is one line of error."""
    words = list(sys.argv[1:] if arguments is None else arguments)
    prepare_streams()
    with ExitStack() as stack:
        try:
            stack.enter_context(in_language(_language(words)))
            _dispatch(words)
            sys.stdout.flush()
        except (bateia.BateiaError, CycloptsError) as error:
            return _ask(error, words) or _fail(str(error))
        except MemoryError:
            return _fail(say("terminal.out_of_memory"))
        except KeyboardInterrupt:
            return _INTERRUPTED
        except BrokenPipeError:
            _drop_unwritten()  # the reader has left, as `head` does
        except OSError as error:
            # Files report their own failures by name, which leaves the standard streams.
            if error.filename or error.errno not in _WRITE_FAILURES:
                raise
            return _fail(say("terminal.no_output", cause=error.strerror))
    return 0


def _ask(error: Exception, words: list[str]) -> int | None:
    """If the error is a choice of readings, fail with a whole command for each."""
    from bateia.cli.flags import command_line
    from bateia.tables.orders.columns import ReadingsQuestion

    question = next(iter(error.args), None)
    if not isinstance(question, ReadingsQuestion):
        return None
    commands = [f"{command_line(*words)} {flags}" for flags in question.choices]
    return _fail(say("orders.which_command"), commands)


def _fail(text: str, commands: Sequence[str] = ()) -> int:
    """Print an error, and return the exit code for bad input."""
    with suppress(OSError):
        Terminal().error(text, commands)
    _drop_unwritten()
    return _BAD_INPUT


def _drop_unwritten() -> None:
    """Discard what a standard stream cannot take, or Python would complain again while exiting."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _language(words: list[str]) -> str | None:
    """Find `--lang` before the other flags are parsed, since their help and errors are in it."""
    given = re.findall(r"\0--lang[=\0]([^\0]*)", "\0".join(["", *words]).partition("\0--\0")[0])
    return str(given[-1]) if given else None


def build_app() -> App:
    """Build the commands with their flags, and their help in the current language."""
    app = App(
        name="bateia",
        help=say("help.bateia"),
        version=bateia.__version__,
        help_format="plaintext",
        default_parameter=Parameter(negative=()),
        result_action="return_value",
        suppress_keyboard_interrupt=False,
    )
    for name in _COMMANDS:
        command = getattr(import_module(f"bateia.cli.commands.{name}"), name)
        app.command(command, help=say(f"help.{name}"))
    return app


def _dispatch(words: list[str]) -> None:
    """Parse the words, and run the command that they name."""
    from bateia.cli.commands.running import as_typed
    from bateia.cli.flags import command_line

    as_typed.set(command_line(*words))
    try:
        build_app()(words, exit_on_error=False, print_error=False)
    except CycloptsError as error:
        # The parser's own messages suggest near misses, but only in English.
        raise error if language() == "en" else bateia.InputError(_translated(error)) from None


def _translated(error: CycloptsError) -> Message:
    """Reword an error of the parser as a message, which has both languages."""
    flag = error.argument.name if error.argument else ""
    match error:
        case UnknownOptionError(token=token):
            return Message("usage.unknown", flag=token.keyword or token.value)
        case UnknownCommandError():
            return Message("usage.command", commands=list(_COMMANDS))
        case MissingArgumentError():
            return Message("usage.missing", flag=flag)
        case CoercionError(token=token) if token:
            return Message("usage.bad_value", flag=flag, value=token.value)
    return Message("usage.other", cause=str(error))
