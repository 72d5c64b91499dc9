"""From a JavaScript expression to its value, without running anything."""
