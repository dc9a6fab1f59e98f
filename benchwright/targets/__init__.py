"""The applications, agents and models under test."""
