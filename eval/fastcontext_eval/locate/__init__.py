"""Measures how well an engine finds code, with no agent and no container."""
