"""What is shown of itemsets, rules and offers."""
