"""The structured hand-over from the explorer to a solver."""
