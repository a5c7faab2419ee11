"""The parts of claims.py and moves.py."""
