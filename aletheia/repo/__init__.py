"""A project's files: its trees, git, paths and globs, and the cache of answers about them."""
