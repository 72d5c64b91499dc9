"""Moving a package from the old API to today's. `plan.py` has the order of the work."""
