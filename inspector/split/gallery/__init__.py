"""The gallery without its widgets: each leaked case beside its matches, and the decisions on them."""
