"""Adapters that let a coding agent ask. The explorer runs here on the host, wherever the agent's shell is."""
