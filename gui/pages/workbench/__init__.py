"""The Workbench: how do scores become a loss?"""
