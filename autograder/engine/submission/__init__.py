"""From an upload to its files."""
