"""Trains an explorer model. The interface is the `fastcontext-train` command."""
