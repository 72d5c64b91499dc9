"""The files that each framework loads by itself, and whether it renders them on the server."""
