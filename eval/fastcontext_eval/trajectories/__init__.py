"""Reading agents' trajectories."""
