"""The Images page: does it work on real pictures, and what do features add?"""
