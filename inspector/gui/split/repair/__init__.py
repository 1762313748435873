"""The dialog that compares the strategies of repair."""
