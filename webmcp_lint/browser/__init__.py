"""Loading pages in a real browser, and recording what they offer. It never calls a tool."""
