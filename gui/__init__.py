"""The window: one store, one worker, and a module for each page and panel."""
