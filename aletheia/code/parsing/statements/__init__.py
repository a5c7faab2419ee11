"""Cuts a syntax tree into statements. What it computes is stored in quotes, so it is frozen."""
