"""Splits as drawings."""
