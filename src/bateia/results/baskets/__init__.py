"""The results that come from baskets."""
