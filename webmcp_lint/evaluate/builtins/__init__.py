"""The built-ins that are modelled exactly. Any other makes what it touches unknown."""
