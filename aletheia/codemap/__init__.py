"""The files and declarations that matter most to a topic."""
