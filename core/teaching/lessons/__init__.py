"""Lessons: their files, the numbers they can ask about, and the judging of answers."""
