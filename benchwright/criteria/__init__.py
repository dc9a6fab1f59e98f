"""Ways to score an output."""
