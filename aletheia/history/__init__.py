"""What git knows about memories: which a change affects, and when and how they broke."""
