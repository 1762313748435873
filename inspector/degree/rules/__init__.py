"""The checks of a degree task: its record, its geometry and its pixels."""
