"""Frozen records that the stages hand to each other."""

VERSION = "0.1.0"
