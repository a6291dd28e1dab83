"""Colour maps, as nine evenly spaced colours each."""

STOPS = 9
NAN_COLOUR = "#ff00ff"

# The first two are samples of the maps by Nathaniel Smith and Stefan van der Walt (CC0).
PALETTES = {
    "viridis": "440154 472d7b 3b528b 2c728e 21918c 28ae80 5ec962 addc30 fde725",
    "magma": "000004 1c1044 4f127b 812581 b5367a e55064 fb8761 fec287 fcfdbf",
    "ocean": "04081c 0a1f47 0d3a6e 0f5a8f 177ca6 32a0b5 68c2c2 aee0d8 f4fcf6",
    "diverging": "1b4a96 3f78bd 7fa9d8 c1d6ea f5f3f0 f3c9b2 e59274 c85440 96191f",
    "gray": "000000 202020 404040 606060 808080 9f9f9f bfbfbf dfdfdf ffffff",
}


def palette_bytes(name: str) -> bytes:
    """Red, green and blue for each stop."""
    if name not in PALETTES:
        raise ValueError(f"show: cmap must be one of {', '.join(PALETTES)}, not {name!r}")
    return bytes.fromhex(PALETTES[name])
