"""Rules from frequent itemsets: deriving, measuring, testing and ranking them."""
