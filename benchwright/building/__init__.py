"""From mapped cases to a version: edits, steps and validation, in order."""
