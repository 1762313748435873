"""One data set against benchmarks: each of those is a frozen partition, and only pairs with it count."""
