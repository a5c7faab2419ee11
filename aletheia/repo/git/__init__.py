"""Everything that asks git: the command, its objects and log, and the trees that it holds."""
