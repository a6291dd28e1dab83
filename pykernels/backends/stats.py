"""Counters of the work done and the memory held."""

from dataclasses import dataclass


@dataclass(slots=True)
class Stats:
    """Totals since the context was made, then what it holds now (idle textures included)."""

    draws: int = 0
    compilations: int = 0
    allocations: int = 0
    uploads: int = 0
    downloads: int = 0
    peak_texture_bytes: int = 0

    programs: int = 0
    textures: int = 0
    texture_bytes: int = 0
    idle_textures: int = 0
    idle_texture_bytes: int = 0
