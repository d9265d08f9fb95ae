"""The lesson panel, and what it does to the pages."""
