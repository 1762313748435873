"""Making degree tasks: plan, layout, readable edges, picture, record."""
