"""When a registration runs, and what undoes it."""
