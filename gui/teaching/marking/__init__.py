"""Handing in a lesson, and marking a class."""
