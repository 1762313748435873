"""What every part shares: errors, limits, processes, and safe reading and writing."""

VERSION = "0.3.1"
