"""What `import losslab` offers to scripts and notebooks."""
