"""A text corpus is shards of any total size. Each is read and written as a stream, and never held whole."""
