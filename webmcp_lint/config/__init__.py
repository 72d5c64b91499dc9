"""`.webmcp-lint.yaml`: reading it, checking it, and what it means for each file."""
