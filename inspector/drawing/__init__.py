"""Layouts, and scenes as plain data that the canvas, SVG files and the report all paint."""
