"""Finding, reading and parsing files."""
