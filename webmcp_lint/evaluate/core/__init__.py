"""Terms, frames, budgets and the hook for outside code. It knows no syntax of its own."""
