"""Processes that run users' Python code."""
