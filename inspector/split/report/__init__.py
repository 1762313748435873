"""A split's parts of report.html."""
