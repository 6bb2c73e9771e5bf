"""The public functions: short recipes over the layers below."""
