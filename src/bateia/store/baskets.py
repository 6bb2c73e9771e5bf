"""What is kept of rules and of a recommender. Neither keeps any basket."""

from importlib.util import find_spec
from typing import Any

import numpy as np

from bateia.association.data.lattice import Lattice, Level, as_tree
from bateia.association.data.taxonomy import Taxonomy
from bateia.association.rules.generation import RuleSet
from bateia.results.mined import Mined
from bateia.results.recommender import Recommender, Trained
from bateia.results.rules import Findings, RuleQuery, Rules
from bateia.runtime.limits import Limits
from bateia.store.codec import are_within, require

_ABOUT = "baskets", "vocabulary", "min_count", "stats", "notes"


def state_of_recommender(recommender: Recommender) -> dict[str, Any]:
    return {"command": recommender._command, "trained": recommender._trained}


def restore_recommender(state: dict[str, Any], threads: int | None, limits: Limits) -> Recommender:
    trained: Trained = state["trained"]
    model, items = trained.model, len(trained.model.codes)
    require(are_within(model.codes, len(trained.vocabulary)) and are_within(model.targets, items))
    require(model.item_counts.shape == (items,) and model.bounds.shape == (items + 1,))
    require(are_within(model.bounds, len(model.targets) + 1) and (np.diff(model.bounds) >= 0).all())
    by_link = model.weights, model.confidences, model.pair_counts
    require(all(column.shape == model.targets.shape for column in by_link))
    require(all(np.isfinite(column).all() for column in by_link))
    recommender = Recommender(trained)
    recommender._command = state["command"]
    recommender.to_dict()
    return recommender


def state_of_rules(rules: Rules) -> dict[str, Any]:
    mined, search, lattice = rules._mined, rules._search, rules._found.rules.lattice

    def findings(found: Findings) -> dict[str, Any]:
        nodes = [found.rules.antecedents, found.rules.consequents, found.rules.wholes]
        return {"nodes": nodes, "evidence": found.evidence, "known": found.rules.known}

    return {
        "command": rules._command,
        **{name: getattr(mined, name) for name in (*_ABOUT, "as_pandas")},
        "levels": lattice.levels,
        "codes": lattice.codes,
        "rules": findings(rules._found),
        "leads": findings(rules._leads),
        "turned": findings(rules._turned),
        "is_table": search.is_table,
        "taxonomy": search.taxonomy,
        "criteria": search.criteria,
        "min_counts": search.min_counts,
        "matches": search.matches,
        "summary": rules._summary(),
        "evidence": vars(rules).get("_evidence", rules._found.evidence),
    }


def restore_rules(state: dict[str, Any], threads: int | None, limits: Limits) -> Rules:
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
        return Findings(RuleSet(lattice, tree, antecedents, consequents, wholes, known), evidence)

    about = {name: state[name] for name in _ABOUT}
    mined = Mined(
        **about, as_pandas=state["as_pandas"] and bool(find_spec("pandas")), threads=threads
    )
    found, asked = (
        findings(state["rules"]),
        (state["criteria"], state["min_counts"], state["matches"]),
    )
    # Version 1 has neither key.
    is_table = state.get("is_table", False)
    turned = findings(state["turned"]) if "turned" in state else found[:0]
    search = RuleQuery(None, state["taxonomy"], *asked, found.rules[:0], limits, is_table=is_table)
    rules = Rules(found, findings(state["leads"]), turned, search, mined)
    rules._command, rules._saved_summary = state["command"], state["summary"]
    if state["evidence"]:
        rules._evidence = state["evidence"]
    # A fault shows now, not in the middle of later work.
    repr((rules, rules.notes, rules.stats, rules.recommend([])))
    return rules


def _check_taxonomy(taxonomy: Taxonomy, nodes: int) -> None:
    edges = taxonomy.edges
    require(
        taxonomy.nodes == nodes and edges.shape[1:] == (2,) and are_within(edges.ravel(), nodes)
    )
    while len(edges):  # only a cycle has no lowest edge
        is_lowest = ~np.isin(edges[:, 0], edges[:, 1])
        require(is_lowest.any())
        edges = edges[~is_lowest]
