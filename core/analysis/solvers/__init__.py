"""The best linear model for a convex loss and a penalty, with a certificate that it is the best."""
