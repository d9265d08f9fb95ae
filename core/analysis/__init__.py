"""What each page computes, a package a page."""
