"""Evaluation chains: rows that lead each evaluation to true or false."""
