"""Tables whose cells are text: one module a format."""
