"""Link files as their tools write them: one module a format."""
