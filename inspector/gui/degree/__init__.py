"""The page of degree tasks."""
