"""Typed records of all that is shown, ranked and named once. Views and files read only these."""
