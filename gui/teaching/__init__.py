"""Lessons, worksheets and help."""
