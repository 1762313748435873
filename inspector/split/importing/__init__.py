"""From the files that users have to a split: read once, then match, keep and write."""
