"""The document, and the edits that make one scene from another."""
