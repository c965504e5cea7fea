"""Reads tables as people save them, and refuses what it could misread."""
