"""Sorting, searching and counting."""

from .searching import searchsorted
from .sorting import argpartition, argsort, partition, sort, top_k

__all__ = ["argpartition", "argsort", "partition", "searchsorted", "sort", "top_k"]
