"""What a scene remembers of each page."""
