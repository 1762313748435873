"""Reviews a data set: its state, what a review stores and exports, and what the window lists and draws."""
