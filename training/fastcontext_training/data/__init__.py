"""From tasks to training data."""
