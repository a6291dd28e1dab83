"""Reductions and scans: what is combined, the programs that combine it, and their passes."""
