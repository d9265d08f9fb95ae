"""What the Workbench computes."""
