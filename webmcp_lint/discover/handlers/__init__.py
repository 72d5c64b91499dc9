"""What a tool's `execute` does."""
