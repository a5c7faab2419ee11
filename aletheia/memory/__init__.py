"""Storing, admitting and finding memories."""
