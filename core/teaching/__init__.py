"""Lessons, worksheets and the checking of students' code."""
