"""Finding frequent itemsets. `fast` is the default miner; the others are the textbook ones."""
