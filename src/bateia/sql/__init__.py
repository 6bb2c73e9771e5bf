"""A model as one SELECT. SQLGlot, which is an extra, loads only when a query is written."""

from importlib.util import find_spec

from bateia.clustering.methods import METHODS
from bateia.errors import InputError
from bateia.explanation.trees.tree import ThresholdRules
from bateia.models.groups import GroupModel
from bateia.tables.preparing.preparation import Preparation
from bateia.tables.writing.labelled_rows import free_name
from bateia.text import Message


def model_sql(model: GroupModel, method: str, table: str, dialect: str) -> str:
    """Write the query that gives a table's rows the groups that the model would."""
    if not METHODS[method].has_formula:
        able = [one.name for one in METHODS.values() if one.has_formula]
        raise InputError(Message("sql.no_formula", method=method, methods=able))
    _require_sqlglot()
    from bateia.sql.assigning import predicted
    from bateia.sql.query import SqlQuery

    query = SqlQuery(table, dialect)
    return query.written(predicted(query, model), label_column(model.preparation))


def tree_sql(rules: ThresholdRules, model: GroupModel, table: str, dialect: str) -> str:
    """Write the query that gives a table's rows the groups that the rules would."""
    _require_sqlglot()
    from bateia.sql.assigning import by_rules
    from bateia.sql.query import SqlQuery

    query = SqlQuery(table, dialect)
    return query.written(by_rules(query, rules, model), label_column(model.preparation))


def label_column(preparation: Preparation) -> str:
    """Name the column of groups. Most databases take `Cluster` and `cluster` for one name."""
    return free_name("cluster", {step.column.lower() for step in preparation.steps})


def _require_sqlglot() -> None:
    if find_spec("sqlglot") is None:
        raise InputError(Message("sql.no_extra"))
