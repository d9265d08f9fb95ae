"""What the Images page computes."""
