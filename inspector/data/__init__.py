"""Other people's files, in and out. This package knows no link, review or verdict."""
