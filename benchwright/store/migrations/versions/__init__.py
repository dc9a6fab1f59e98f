"""One file to a migration, named for its revision. A released one never changes."""
