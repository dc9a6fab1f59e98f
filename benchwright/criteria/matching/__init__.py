"""How the criteria read an output and match it with a reference. Nothing here has options or gives a score."""
