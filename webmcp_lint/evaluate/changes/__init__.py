"""What may have changed a variable or an object by the time that it is read."""
