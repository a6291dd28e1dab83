"""The command line."""

import argparse
import threading
import webbrowser
from collections.abc import Sequence
from pathlib import Path

from .browser import BACKENDS
from .build import build_site
from .cache import HostError, announce
from .playground import Playground
from .runner import run_script
from .server import serving

_INTERRUPTED_STATUS = 130


def main(argv: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(argv)
    try:
        if options.command == "run":
            return run_script(
                options.file,
                options.arguments,
                inputs=options.input,
                output=options.output,
                timeout=options.timeout,
                frames=options.frames,
                picture=options.picture,
                interruptible=True,
                backend=options.backend,
            )
        if options.command == "build":
            build_site(options.folder)
        else:
            _serve(options.port, open_page=not options.no_open)
    except (HostError, OSError) as error:
        announce(str(error))
        return 2
    except KeyboardInterrupt:
        return _INTERRUPTED_STATUS
    return 0


def _serve(port: int, *, open_page: bool) -> None:
    with serving(Playground(), port) as url:
        print(f"Serving pykernels at {url} (Ctrl+C stops it)", flush=True)
        if open_page:
            webbrowser.open(url)
        while not threading.Event().wait(1):  # an untimed wait ignores Ctrl+C on Windows
            pass


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description="Serve the pykernels playground on this machine.")
    parser.add_argument("--port", type=int, default=8000, help="default 8000; 0 takes a free one")
    parser.add_argument("--no-open", action="store_true", help="do not open a browser")
    commands = parser.add_subparsers(dest="command")

    run = commands.add_parser("run", help="run a script in headless Chromium")
    run.add_argument("--backend", choices=BACKENDS, help="default $PYKERNELS_BACKEND, or auto")
    run.add_argument("--timeout", type=float, metavar="SECONDS", help="stop it, with status 124")
    run.add_argument(
        "--input",
        type=Path,
        action="append",
        default=[],
        metavar="PATH",
        help="copy a file or folder into its working directory; may be repeated",
    )
    run.add_argument("--output", type=Path, metavar="DIR", help="save the files it writes here")
    run.add_argument(
        "--frames", type=_positive, metavar="N", help="end each animation after N; default 60"
    )
    run.add_argument("--picture", type=Path, metavar="FILE", help="what pk.picture() gives")
    run.add_argument("file", type=Path, help="the script; it may await at the top level")
    run.add_argument("arguments", nargs=argparse.REMAINDER, help="passed on in sys.argv")

    build = commands.add_parser("build", help="write the playground as a static site")
    build.add_argument("folder", type=Path, help="an empty or new folder, or an earlier build")
    return parser


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 up")
    return int(text)
