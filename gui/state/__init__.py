"""The store, the worker, runs, opening, saving and drafts."""
