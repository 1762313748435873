"""Where the cases come from: one module a source."""
