"""The products and rules that are stronger in one group of baskets than in the rest."""
