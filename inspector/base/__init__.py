"""What all three kinds share: errors, limits, and safe reading and writing."""
