"""Registrations of one name that meet."""
