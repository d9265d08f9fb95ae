"""The mathematics of the Gradients page."""
