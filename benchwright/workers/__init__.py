"""Processes that run users' Python code and programs."""
