"""The Regularization page: which of many good W should we prefer?"""
