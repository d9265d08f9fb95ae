"""Marking a whole class: its code, or the answers that it handed in."""
