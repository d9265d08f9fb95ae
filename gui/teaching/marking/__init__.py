"""Marking a class in the window."""
