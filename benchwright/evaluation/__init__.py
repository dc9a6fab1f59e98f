"""Running targets over a benchmark and scoring what they return."""
