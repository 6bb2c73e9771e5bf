"""The sheets of a shop's plan, with headings in the reader's language."""

from dataclasses import asdict

import polars as pl

from bateia.facts.baskets.bundles import BundleFacts
from bateia.facts.sales.plan import PlanFacts, trend_mark
from bateia.tables.writing.sheets import TableSheet
from bateia.text import say

_COUNTS = "customers", "recency", "frequency", "different_items", "tenure", "orders", "by_chance"
_SHARES = "share", "revenue_share", "here", "elsewhere", "also_take"
_AMOUNTS = "revenue", "monetary", "average_order", "sold", "extra"
_FORMATS = (
    dict.fromkeys(_COUNTS, "#,##0")
    | dict.fromkeys(_SHARES, "0.0%")
    | dict.fromkeys(_AMOUNTS, "#,##0.00")
    | {"customer": "0", "code": "0"}
)


def sheets_of(facts: PlanFacts, notes: list[str]) -> list[TableSheet]:
    """Make a sheet or two for each question. One with no answer says why."""
    together, customers = facts.together, facts.customer_table
    tables = {
        "segments": _segments(facts),
        "customers": None if customers is None else customers.drop("cluster"),
        "differences": _differences(facts),
        "bundles": _bundles(together) if together else None,
        "cross_sells": _cross_sells(together) if together else None,
        "offers": _offers(facts),
        "notes": pl.DataFrame({"note": _explanations(facts) + notes}),
    }
    reasons = dict.fromkeys(("bundles", "cross_sells", "offers"), facts.why_no_offers)
    sheets = []
    for name, table in tables.items():
        why = pl.DataFrame({"note": [reasons.get(name, facts.why_unanswered)]})
        sheets.append(_sheet(name, why if table is None else table))
    return sheets


def _sheet(name: str, table: pl.DataFrame) -> TableSheet:
    """Word the headings, and drop the columns that the export could not fill."""
    filled = [column.name for column in table if column.count() or not len(table)]
    headings = {column: say(f"plan_column.{column}") for column in filled}
    formats = {headings[column]: code for column, code in _FORMATS.items() if column in headings}
    return TableSheet(say(f"plan_sheet.{name}"), table.select(filled).rename(headings), formats)


def _explanations(facts: PlanFacts) -> list[str]:
    said = [say("sales.workbook_has_ids")] if facts.customers is not None else []
    said += [facts.headline, facts.lede, *facts.first_steps]
    said += [say("plan.segments_how")] if facts.segments else []
    said += [say("plan.bundles_how"), say("plan.cross_sells_how")] if facts.together else []
    return said + (facts.offers.verdict if facts.offers else [])


def _segments(facts: PlanFacts) -> pl.DataFrame | None:
    rows = [
        {
            "name": str(one.name),
            "customers": one.customers,
            "share": one.share,
            "revenue": one.revenue,
            "revenue_share": one.revenue_share,
            **asdict(one.typical),
            "advice": str(one.advice),
        }
        for one in facts.ranked
    ]
    return pl.DataFrame(rows) if rows else None


def _differences(facts: PlanFacts) -> pl.DataFrame | None:
    if facts.differences is None:
        return None
    cluster = pl.col("group").replace_strict(facts.group_names, range(len(facts.group_names)))
    return facts.differences.findings.select(
        name=facts.name_of(cluster),
        bought="antecedent",
        product="consequent",
        here="confidence",
        elsewhere="elsewhere",
        orders="count",
        customers="customers",
    )


def _bundles(together: BundleFacts) -> pl.DataFrame:
    table = together.bundle_table()
    return table.select(
        bundle="name",
        sold="value",
        orders="baskets",
        **_evidence(table),
        products="items",
        **({"codes": "codes"} if together.has_codes else {}),
    )


def _cross_sells(together: BundleFacts) -> pl.DataFrame:
    table = together.cross_sell_table()
    sides = {"bought_products": "antecedent", "offer_products": "consequent"}
    return table.select(
        bought="antecedent_name",
        offer="consequent_name",
        extra="value",
        also_take="confidence",
        orders="count",
        by_chance="expected",
        **_evidence(table),
        **sides,
    )


def _evidence(table: pl.DataFrame) -> dict[str, pl.Series]:
    columns = {"customers": table["customers"]} if "customers" in table.columns else {}
    if "trend" in table.columns:
        marks = [
            trend and (trend_mark(trend) or say("plan_trend.steady")) for trend in table["trend"]
        ]
        columns["trend"] = pl.Series(marks, dtype=pl.String)
    return columns


def _offers(facts: PlanFacts) -> pl.DataFrame | None:
    if facts.offers is None:
        return None
    has_labels = facts.columns.label is not None
    return facts.offers.table().select(
        "customer",
        name=facts.name_of(pl.col("cluster")),
        rank="rank",
        code="item" if has_labels else None,
        product="label" if has_labels else "item",
        repeat=pl.when("repeat").then(pl.lit(say("plan.yes"))).otherwise(pl.lit(say("plan.no"))),
        because="because",
    )
