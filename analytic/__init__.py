"""Closed forms, in NumPy and SciPy only.

X has one row per observation here. The textbook's X is its transpose.
"""
