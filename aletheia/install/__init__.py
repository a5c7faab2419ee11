"""Setting Aletheia up in git and in agents, and taking it out again."""
