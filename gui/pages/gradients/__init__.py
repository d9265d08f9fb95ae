"""The Gradients page: is this gradient right?"""
