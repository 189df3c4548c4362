"""From counts to scores. Pure functions."""
