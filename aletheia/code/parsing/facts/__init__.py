"""Reads facts in two steps: a syntax tree becomes language-neutral terms, and terms yield facts."""
