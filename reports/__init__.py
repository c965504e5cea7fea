"""Turns finished results into text and HTML. Nothing here computes a verdict."""
