"""Saved runs: their file format, their comparison, and the release gate."""
