"""A package a page, and a module a panel."""
