"""Builds the docs site and the README from the notebooks."""
