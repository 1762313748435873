"""A new split: whole components are dealt into partitions of the sizes that the user asks for."""
