"""Searching a corpus for the texts of benchmarks. The benchmarks are indexed, and each shard passes once."""
