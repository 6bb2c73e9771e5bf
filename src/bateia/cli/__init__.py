"""The `bateia` command. Heavy imports wait inside the commands, so that `--help` is quick."""

import os
import sys
from collections.abc import Sequence

from cyclopts import App, CycloptsError, Parameter

import bateia
from bateia.cli.commands.cluster import cluster
from bateia.cli.commands.inspect import inspect
from bateia.cli.commands.itemsets import itemsets
from bateia.cli.commands.recommend import recommend
from bateia.cli.commands.rules import rules
from bateia.cli.terminal import Terminal
from bateia.text import say

_BAD_INPUT, _INTERRUPTED = 2, 130


def main(arguments: Sequence[str] | None = None) -> int:
    app = App(
        name="bateia",
        help=say("help.bateia"),
        version=bateia.__version__,
        help_format="plaintext",
        default_parameter=Parameter(negative=()),
        result_action="return_value",
        suppress_keyboard_interrupt=False,
    )
    for command in (inspect, cluster, itemsets, rules, recommend):
        app.command(command, help=say(f"help.{command.__name__}"))
    try:
        app(arguments, exit_on_error=False, print_error=False)
        sys.stdout.flush()
    except (bateia.BateiaError, CycloptsError) as error:
        Terminal().error(str(error))
        return _BAD_INPUT
    except MemoryError:
        Terminal().error(say("terminal.out_of_memory"))
        return _BAD_INPUT
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        # The reader has left, as `head` does. Python would complain again while exiting.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0
