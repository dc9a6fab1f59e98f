"""Changing a benchmark from outside its files: edits, uploads and steps. Each ends up in the files in git."""
