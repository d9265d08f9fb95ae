"""The panels of Momentum and Adam."""
