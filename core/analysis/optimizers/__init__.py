"""The mathematics of the Optimizers page."""
