"""The larger verbs of the command line. Each module has `add_options(parser)`, which also sets what to run."""
