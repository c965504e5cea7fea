"""Checks each statement of docs/derivation.md by a route that does not use it."""
