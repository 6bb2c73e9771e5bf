"""Order exports: which column is the order, the item, the customer and so on."""
