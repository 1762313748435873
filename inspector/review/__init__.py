"""Reviews, their trail and their exports: the same for all three kinds."""
