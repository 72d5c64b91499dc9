"""Imports, globals, and who uses what across files."""
