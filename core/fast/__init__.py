"""Quick forms and rounding guards. Each is tested equal to the plain definition in `ml`."""
