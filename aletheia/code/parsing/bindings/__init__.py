"""Reading a file's bindings from its syntax tree, by the tables for statements and facts."""
