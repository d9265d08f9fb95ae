"""The mathematics, the data and the scene files. NumPy only: nothing here imports Qt."""
