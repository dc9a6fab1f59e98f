"""Results rendered for terminals, artifacts and files."""
