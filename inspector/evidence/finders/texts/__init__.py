"""What the text finders share: the fields of cases, their boilerplate, and the indexes that compare them."""
