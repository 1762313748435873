"""Degree tasks: a picture of a graph, and a question about one node's degree."""
