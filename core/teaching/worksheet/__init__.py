"""Problems that can be done by hand, with worked answers."""
