"""Memory for coding agents that checks itself against the code."""

__version__ = "0.1.0"
