"""The page of rules and offers."""
