"""Scene files, weight files and presets."""
