"""The pair queue."""
