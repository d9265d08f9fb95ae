"""Arrays, validation, messages, number formats and safe files."""
