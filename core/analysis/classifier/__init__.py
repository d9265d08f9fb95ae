"""The mathematics of the Classifier page."""
