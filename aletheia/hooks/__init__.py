"""Answering the events of agents and of git."""
