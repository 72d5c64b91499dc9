"""The calls that register tools, and what each is given."""
