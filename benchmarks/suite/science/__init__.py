"""Scientific work beside SciPy on one core. benchmarks/science.py runs it."""
