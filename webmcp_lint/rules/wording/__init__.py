"""What a tool and its parameters are for, judged from their names and descriptions."""
