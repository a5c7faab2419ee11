"""What a source file declares, and where."""
