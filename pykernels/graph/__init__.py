"""Lazy values, and how they are fused, ordered and drawn."""
