"""Prefect flows: the order of stages, and the artifacts that they leave."""
