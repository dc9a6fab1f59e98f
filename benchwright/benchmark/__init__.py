"""Benchmarks: from source files to immutable versions."""
