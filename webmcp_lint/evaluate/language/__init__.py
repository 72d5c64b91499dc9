"""What expressions, statements, calls and classes mean."""
