"""The UCI handwritten digits of Alpaydin and Kaynak, from scikit-learn's installed data."""

import sys
from pathlib import Path

import numpy as np
from sklearn.datasets import load_digits

digits = load_digits()
images, labels = digits.images.astype(np.uint8), digits.target.astype(np.int32)
np.savez(Path(sys.argv[1]) / "digits.npz", images=images, labels=labels)
