"""Data sets: reading the files that people have, and the ones that ship with the app."""
