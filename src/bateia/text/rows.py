"""The wording for baskets that are the rows of a table.

A message that speaks of baskets has its twin in the section `table_words`: that of `rules.leads`
is `rules_leads`.
"""

_TWINS = (
    "choosing_tested",
    "choosing_untested",
    "finds_sentence",
    "heading_baskets",
    "listing_support",
    "mining_best_rule",
    "mining_low_lift",
    "mining_never",
    "mining_no_rule_passes",
    "mining_too_rare",
    "rules_caveat",
    "rules_confidence_key",
    "rules_headline",
    "rules_leads",
    "rules_lift_key",
    "rules_none_passes",
    "rules_read",
    "rules_strongest",
    "rules_surest",
    "rules_tied",
    "scatter_how",
    "scatter_log_support",
    "scatter_support",
)


def for_rows(key: str) -> str:
    """Give the key of the message's twin, or its own if it needs none."""
    name = key.replace(".", "_")
    return f"table_words.{name}" if name in _TWINS else key
