"""Node-link tasks: a picture of a graph, and a question about it, such as one node's degree."""
