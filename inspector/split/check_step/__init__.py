"""What the window's Check step shows and asks, worked out without Qt."""
