"""Frozen data that every other layer shares.

Records are named tuples, which cost a fraction of a dataclass to define at start-up.
"""
