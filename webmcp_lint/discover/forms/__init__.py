"""Tools that are declared as forms."""
