"""From the names in a link file to links between cases."""
