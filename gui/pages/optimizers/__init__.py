"""The Optimizers page: how do we get to the bottom?"""
