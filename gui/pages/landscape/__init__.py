"""The Landscape page: what does the loss look like in 30,730 dimensions?"""
