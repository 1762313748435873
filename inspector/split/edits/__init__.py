"""What a reviewer can change in a split, and how those decisions are carried and merged."""
