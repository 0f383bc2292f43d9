"""`generate`: cases whose expectation is right by construction."""
