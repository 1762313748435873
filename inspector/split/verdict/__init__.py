"""What a verdict rests on, and the holes in that evidence."""
