"""What a project's manifests declare, and which of it a command line asks for.

`entries` reads one manifest, `catalogue.Catalogue` holds those of a tree, and `tasks` says which
script, target or entry point a command line runs.
"""
