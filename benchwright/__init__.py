"""Benchwright: did this change make your LLM app better, and can you trust the answer?"""

from benchwright import environment as _environment

_environment.keep_libraries_offline()
