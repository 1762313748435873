"""The Check step of a split: what was read, the questions, the finders and the options."""
