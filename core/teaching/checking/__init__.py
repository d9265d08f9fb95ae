"""Checking a student's code against the reference."""
