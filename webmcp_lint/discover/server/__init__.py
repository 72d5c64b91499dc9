"""Uses of the API that a framework is sure to run on the server, which has no `document`."""
