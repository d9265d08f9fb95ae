"""The mathematics of the Landscape page."""
