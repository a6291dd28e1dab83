"""Lazy values, as immutable nodes."""
