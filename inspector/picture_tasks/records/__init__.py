"""Reads a data set of picture tasks: its files, its records, and the instance that each record describes."""
