"""What a description says of the values of a parameter, in whatever language it is written."""
