"""Fits the weights of the embedded engine."""
