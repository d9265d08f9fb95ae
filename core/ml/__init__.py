"""The textbook: losses, penalties, layers, models, optimizers and descent, in plain NumPy.

Read it in that order. Nothing here knows of scenes, messages or files.
"""
