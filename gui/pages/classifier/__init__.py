"""The Classifier page: what do the weights do to the data?"""
