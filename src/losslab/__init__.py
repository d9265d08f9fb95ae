"""LossLab: handle loss functions and optimization."""

__version__ = "0.3.0"
