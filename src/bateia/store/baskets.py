"""What is kept of rules and of a recommender, and its checks. Neither keeps any basket."""

from importlib.util import find_spec
from typing import Any, cast

import numpy as np

from bateia.association.data.lattice import Lattice, Level, as_tree
from bateia.association.data.taxonomy import Taxonomy
from bateia.association.rules.findings import Findings
from bateia.association.rules.generation import RuleSet
from bateia.association.rules.measures import NO_TREND, OF_ORDERS
from bateia.association.rules.significance import RuleTests
from bateia.facts.baskets.bundle_listing import bundle_listings
from bateia.facts.baskets.bundles import BundleFacts
from bateia.facts.baskets.by_group import ByGroupFacts
from bateia.facts.baskets.mined import Mined
from bateia.facts.baskets.recommender import RecommenderFacts
from bateia.facts.baskets.rules import RuleFacts, Summary
from bateia.models.next_order import NextOrderModel
from bateia.models.rules import RuleModel
from bateia.store.codec import are_within, require

_ABOUT = "baskets", "vocabulary", "min_count", "stats", "notes"


def recommender_of_state(state: dict[str, Any]) -> RecommenderFacts:
    """Check and rebuild a saved recommender, with its offers for next orders if it has any."""
    as_pandas = bool(state.get("as_pandas") and find_spec("pandas"))
    facts = RecommenderFacts(state["trained"], state.get("next_order"), as_pandas)
    model = facts.model.model
    items = len(model.codes)
    require(are_within(model.codes, len(facts.model.vocabulary)))
    require(are_within(model.targets, items))
    require(model.item_counts.shape == (items,) and model.bounds.shape == (items + 1,))
    require(are_within(model.bounds, len(model.targets) + 1) and (np.diff(model.bounds) >= 0).all())
    by_link = model.weights, model.confidences, model.pair_counts
    require(all(column.shape == model.targets.shape for column in by_link))
    require(all(np.isfinite(column).all() for column in by_link))
    facts.description()  # a fault shows now, not in the middle of later work
    if facts.has_customers:
        _check_next_orders(facts.next_orders.model)
        require(facts.next_orders.model.vocabulary.names.equals(facts.model.vocabulary.names))
        facts.next_orders.description()
    return facts


def _check_next_orders(model: NextOrderModel) -> None:
    """Refuse offers that name unknown items, or do not match their customers."""
    offers, customers, items = model.offers, len(model.customers), len(model.vocabulary)
    require(are_within(offers.items, items) and are_within(offers.best_sellers, items))
    require(np.isin(offers.items, offers.best_sellers).all())
    require(are_within(offers.partners + 1, items + 1))
    by_offer = offers.counts, offers.in_latest, offers.partners, offers.together
    require(all(column.shape == offers.items.shape for column in by_offer))
    require(offers.orders.shape == (customers,) and offers.bounds.shape == (customers + 1,))
    require(are_within(offers.bounds, len(offers.items) + 1))
    require((np.diff(offers.bounds) >= 0).all())
    require(model.test is None or len(model.test.ranker) > 1)


def state_of_rules(facts: RuleFacts, summary: Summary, tests: RuleTests | None) -> dict[str, Any]:
    """Give what a model file holds of rules, with what was worked out from their baskets."""
    model, lattice = facts.model, facts.model.found.rules.lattice

    def findings(found: Findings) -> dict[str, Any]:
        nodes = [found.rules.antecedents, found.rules.consequents, found.rules.wholes]
        saved = {"nodes": nodes, "evidence": found.tests, "known": found.rules.known}
        return saved | {"of_orders": found.of_orders}

    return {
        **{name: getattr(facts.mined, name) for name in (*_ABOUT, "as_pandas")},
        "levels": lattice.levels,
        "codes": lattice.codes,
        "rules": findings(model.found),
        "leads": findings(facts.leads),
        "turned": findings(model.turned),
        "is_table": facts.is_table,
        "taxonomy": model.taxonomy,
        "criteria": facts.criteria,
        "min_counts": facts.min_counts,
        "matches": facts.matches,
        "by_group": facts.by_group,
        "is_selection": facts.is_selection,
        "sorted_by": facts.sorted_by,
        "summary": summary,
        "bundles": facts.saved_bundles,
        "evidence": tests,
    }


def rules_of_state(state: dict[str, Any], threads: int | None) -> RuleFacts:
    """Check and rebuild saved rules. Version 1 has no `turned`, `is_table` or `known`."""
    levels, codes, above = state["levels"], state["codes"], 1
    require(codes.dtype == np.int32 and are_within(codes, len(state["vocabulary"])))
    for level in levels:
        require(isinstance(level, Level))
        require(level.parents.shape == level.items.shape == level.counts.shape)
        require(are_within(level.parents, above) and are_within(level.items, len(codes)))
        require((np.diff(level.parents) >= 0).all() and (level.counts > 0).all())
        above = len(level)
    _check_taxonomy(state["taxonomy"], len(state["vocabulary"]))
    lattice, tree = Lattice(levels, codes), as_tree(levels, state["baskets"])

    def findings(saved: dict[str, Any]) -> Findings:
        nodes, evidence = np.array(saved["nodes"], np.int32), saved["evidence"]
        require(are_within(nodes.ravel() - 1, len(lattice)))
        columns = vars(evidence).values() if evidence else ()
        require(all(column.shape == nodes[0].shape for column in columns))
        known = saved.get("known")
        require(known is None or (known.shape == nodes.shape and (known > 0).all()))
        antecedents, consequents, wholes = nodes
        rules = RuleSet(lattice, tree, antecedents, consequents, wholes, known)
        return Findings(rules, evidence, _checked_columns(saved.get("of_orders", {}), len(rules)))

    found = findings(state["rules"])
    turned = findings(state["turned"]) if "turned" in state else found[:0]
    about = {name: state[name] for name in _ABOUT}
    as_pandas = state["as_pandas"] and bool(find_spec("pandas"))
    return RuleFacts(
        model=RuleModel(found, turned, state["vocabulary"], state["taxonomy"]),
        leads=findings(state["leads"]),
        criteria=state["criteria"],
        min_counts=state["min_counts"],
        matches=state["matches"],
        by_group=_checked_groups(state.get("by_group")),
        is_table=state.get("is_table", False),
        mined=Mined(**about, as_pandas=as_pandas, threads=threads),
        is_selection=state.get("is_selection", False),
        sorted_by=state.get("sorted_by"),
        saved_bundles=_checked_bundles(state.get("bundles")),
        saved_summary=state["summary"],
        saved_tests=state["evidence"] or found.tests,
    )


def _checked_groups(facts: ByGroupFacts | None) -> ByGroupFacts | None:
    if facts is not None:
        repr((facts.headline, facts.table, facts.to_dict()))  # a fault shows now, not later
    return facts


def _checked_bundles(bundles: Any) -> BundleFacts | None:
    """Refuse bundles that could not be shown."""
    if bundles is None:
        return None
    require(isinstance(bundles, BundleFacts) and bundles.notes)
    bundles.to_dict()
    bundle_listings(bundles, len(bundles.bundles) + len(bundles.cross_sells))
    return cast(BundleFacts, bundles)


def _checked_columns(columns: dict[str, np.ndarray], rules: int) -> dict[str, np.ndarray]:
    """Refuse columns from order lines that do not fit their rules."""
    for name, column in columns.items():
        require(column.dtype == OF_ORDERS.get(name) and column.shape == (rules,))
    require("trend" not in columns or are_within(columns["trend"], NO_TREND + 1))
    require(("customers" in columns) == ("few_customers" in columns))
    return columns


def _check_taxonomy(taxonomy: Taxonomy, nodes: int) -> None:
    """Refuse a taxonomy that names unknown items or has a cycle."""
    edges = taxonomy.edges
    require(
        taxonomy.nodes == nodes and edges.shape[1:] == (2,) and are_within(edges.ravel(), nodes)
    )
    while len(edges):  # only a cycle has no lowest edge
        is_lowest = ~np.isin(edges[:, 0], edges[:, 1])
        require(is_lowest.any())
        edges = edges[~is_lowest]
