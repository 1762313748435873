"""The commands as functions, for a notebook or a script. Import them from `inspector`."""
