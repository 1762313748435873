"""The page of a split."""
