"""Finding links from what the cases hold. Start from `find.find_links`."""
