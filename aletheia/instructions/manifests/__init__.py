"""What a project's manifests declare, and which of it a command line asks for.

`entries` reads one manifest, `catalogue.Catalogue` holds those of a tree, `shell` cuts a command
line into calls, and `tasks.task_of` says which script, target or entry point a call runs.
"""
