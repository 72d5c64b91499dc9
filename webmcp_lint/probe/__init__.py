"""Judging what a browser saw, and holding it against the source."""
