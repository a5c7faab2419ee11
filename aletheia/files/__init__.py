"""Reading a project's files from the work tree or from git, and caching facts about them."""
