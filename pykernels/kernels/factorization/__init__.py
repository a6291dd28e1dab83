"""Matrix factorizations, and the solvers built on them."""
