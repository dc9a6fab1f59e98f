"""People's word on results: what awaits it, giving it, and what follows from it."""
