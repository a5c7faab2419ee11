"""Finding memories by their words, and by keys such as a tag or a path."""
