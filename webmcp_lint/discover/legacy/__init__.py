"""Uses of the API as it used to be."""
