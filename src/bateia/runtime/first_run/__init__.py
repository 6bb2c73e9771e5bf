"""Shorter waits while the kernel cache is empty. `BATEIA_COMPILE=always` turns them off."""

import os


def always_compiles() -> bool:
    """Whether each kernel is compiled at its first call, by this process."""
    return os.environ.get("BATEIA_COMPILE") == "always"


def compile_always() -> None:
    """Compile at first calls from now on: a server should not stall at its thousandth request."""
    os.environ["BATEIA_COMPILE"] = "always"
