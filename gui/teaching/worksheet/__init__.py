"""Worksheets on paper, and practice in the window."""
