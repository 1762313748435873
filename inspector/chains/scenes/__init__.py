"""Chains as drawings."""
