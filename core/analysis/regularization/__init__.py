"""The mathematics of the Regularization page."""
