"""Themed plots, tables and controls. They know nothing of scenes."""
