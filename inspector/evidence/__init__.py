"""From cases to links: finders, link files and groups. This package knows no review."""
