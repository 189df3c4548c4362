"""Users' files, read into cases and terms."""
