"""`bateia sql`."""

from typing import Annotated

from bateia.cli.commands.running import load_groups
from bateia.cli.flags import LookFlags, ModelFile, flag
from bateia.cli.terminal import Terminal
from bateia.text import say


def sql(
    model: ModelFile,
    /,
    *,
    table: Annotated[str, flag("sql_table")],
    tree: Annotated[bool, flag("sql_tree", show_default=False)] = False,
    dialect: Annotated[str, flag("dialect")] = "postgres",
    output: LookFlags = LookFlags(),
) -> None:
    """Print the SELECT that gives a database's rows a saved model's groups."""
    from bateia.results.segmentation import model_of
    from bateia.sql import label_column

    terminal, found = Terminal(), load_groups(model, output)
    query = (found.tree() if tree else found).to_sql(table, dialect)
    column = label_column(model_of(found).preparation)
    notes = [say("sql.of_tree", agreement=found.tree().agreement)] if tree else []
    notes += [say("sql.renamed", column=column)] if column != "cluster" else []
    notes += [say("sql.exact_names")] if dialect == "postgres" else []
    notes.append(say("sql.silent"))
    if output.json:
        facts = {"sql": query, "dialect": dialect, "table": table, "column": column, "tree": tree}
        terminal.json(facts | {"notes": notes})
    else:
        terminal.code(query)
    terminal.notes(notes)
