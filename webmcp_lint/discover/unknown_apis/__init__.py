"""Tools that are handed to an API which no browser has had."""
