"""Graph Inspector."""
