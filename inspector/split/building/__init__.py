"""From a data set and its evidence to a split. `pipeline` lists the steps."""
