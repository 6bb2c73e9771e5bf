"""What the customers, times and amounts of order lines add to their baskets."""
