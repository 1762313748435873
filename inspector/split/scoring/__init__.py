"""A model's score on the leaked and the clean cases of a partition."""
