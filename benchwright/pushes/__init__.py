"""Git pushes: what was pushed, what that affects, and a clean checkout of it."""
