"""One module for each language, named after it, whose `SYNTAX` describes it."""
