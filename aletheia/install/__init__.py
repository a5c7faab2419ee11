"""Wiring Aletheia into git and into agents, and taking it out again."""
