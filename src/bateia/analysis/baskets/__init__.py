"""The work on itemsets, rules and offers."""
