"""Tree-sitter work. Only a worker process imports this: a parser can crash or hang."""
