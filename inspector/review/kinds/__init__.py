"""What a review needs to know of each kind of graph: one module a kind, each with a `KIND`."""
