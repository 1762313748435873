"""The page of evaluation chains."""
