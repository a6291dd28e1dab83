"""Decompositions, by what does not depend on the signs of their vectors."""

from toolbox.case import Case

CASES = [
    Case("singular values", lambda xp, a: xp.linalg.svd(a, compute_uv=False), [(7, 5)]),
]
