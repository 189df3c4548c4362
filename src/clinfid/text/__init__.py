"""From characters to terms: tokens with offsets, numbers, words, quantities and speech."""
