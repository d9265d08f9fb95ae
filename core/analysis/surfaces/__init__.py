"""What Momentum and Adam computes: losses of two parameters, and the ways down them."""
