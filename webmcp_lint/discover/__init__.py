"""From a project's files to its surface: the tools, and the facts that rules judge."""
