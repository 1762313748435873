"""Checks each instance: its records against each other, and its picture against its records."""
