"""The split file and the files of an export: how each is read and written."""
