"""A download that waits for the user's leave, and then shows its progress."""

import asyncio
from collections.abc import Mapping
from pathlib import Path

from ..downloads.jobs import job_for
from .stages import current_stage

_REFRESH_SECONDS = 0.1


async def offer_download(name: str, sizes: Mapping[str, int]) -> list[Path] | None:
    """Show a button that states a download's size, and give None until it has been pressed.

    A press runs the playground's script again. The call then shows a progress bar, and gives the
    files' paths, as `pk.fetch` does. Files in the browser's cache need no press.

    Args:
        name: What the button offers.
        sizes: Each file's size in bytes, by its URL.

    Raises:
        OSError: A download failed, or is larger than was stated. The button is back.
    """
    if not isinstance(name, str):
        raise TypeError(f"offer_download takes its name first, as a string, not {name!r}")
    if not (isinstance(sizes, Mapping) and all(type(size) is int for size in sizes.values())):
        raise TypeError(f"offer_download takes a dict from URLs to counts of bytes, not {sizes!r}")
    if min(sizes.values(), default=0) < 1:
        raise ValueError(f"offer_download needs files with sizes above 0, not {sizes!r}")
    stage, job, total = current_stage(), job_for(sizes), sum(sizes.values())
    amount = f"{total / 1e6:,.1f} MB" if total >= 1e6 else f"{max(total / 1e3, 1):.0f} kB"
    label = f"Download {name} ({amount})"
    button = {"kind": "button", "name": name, "value": False, "label": label}

    def show_progress(fraction: float) -> None:
        label = f"{fraction:.0%} of {amount}"
        stage.control({"kind": "progress", "name": name, "value": fraction, "label": label})

    if not (await job.is_at_hand() or stage.control(button)):
        return None
    task = job.start()
    while not task.done():
        show_progress(job.received / total)
        await asyncio.wait([task], timeout=_REFRESH_SECONDS)
    if task.exception():
        job.task = None
        stage.control(button)
    else:
        show_progress(1)
    return list(task.result())
