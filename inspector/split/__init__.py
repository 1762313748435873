"""Splits: cases in partitions, and the declared links between them."""
