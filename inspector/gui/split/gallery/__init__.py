"""The gallery: each leaked case beside its matches."""
