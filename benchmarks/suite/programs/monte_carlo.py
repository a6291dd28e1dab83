import numpy as np


def run(paths, steps):
    """The price of a one-year call at the money: spot 100, rate 5%, volatility 20%."""
    rng = np.random.default_rng(1)
    shocks = rng.standard_normal((paths, steps), dtype=np.float32)
    returns = (0.05 - 0.2**2 / 2) / steps + 0.2 * shocks / steps**0.5
    final = 100 * np.exp(np.cumsum(returns, axis=1))[:, -1]
    return np.exp(-0.05) * np.maximum(final - 100, 0).mean()
