"""NASA's public-domain portrait of Eileen Collins, from scikit-image's installed data."""

import sys
from pathlib import Path

import numpy as np
from skimage import data

np.save(Path(sys.argv[1]) / "photograph.npy", data.astronaut())
