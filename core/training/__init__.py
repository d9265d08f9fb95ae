"""Running and scoring a scene."""
