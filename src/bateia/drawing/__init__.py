"""Colours and layouts that the page and the Matplotlib plots share. Nothing here paints."""
