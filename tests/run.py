"""Sets up whatever is missing, then runs the linters and the tests.

    python tests/run.py                                 the quick stages and tests
    python tests/run.py --full                          everything
    python tests/run.py browser -- -k pad -x            one stage, with arguments for pytest
    python tests/run.py conformance -- ^conv2d maxPool  the TensorFlow.js specs that match a pattern
    python tests/run.py modest firefox                  kernel tests on small limits, and in Firefox
    python tests/run.py published -- piper              large ONNX models; only when it is named

With a filled cache, the browser and conformance stages need only Playwright: no npm, pip or
virtual environment.
"""

import argparse
import itertools
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

from serve import load_host_tools  # noqa: E402

load_host_tools()

from harness import browser_suite, conformance, cores, environment, portability  # noqa: E402

from pykernels.host.bytecode import add_bytecode  # noqa: E402
from pykernels.host.cache import HostError  # noqa: E402
from pykernels.host.playground import Playground  # noqa: E402
from pykernels.host.site import Site  # noqa: E402


def succeeds(*command):
    print(f"\n$ {' '.join(map(str, command))}", flush=True)
    return subprocess.run(command, cwd=ROOT).returncode == 0


def lint(options):
    npm, tools = environment.npm_with_packages(), environment.python_tools()
    with cores.one("lint"):
        results = [
            succeeds(tools / "ruff", "check"),
            succeeds(tools / "ruff", "format", "--check"),
            succeeds(tools / "mypy"),
            succeeds(tools / "lint-imports", "--no-logo"),
            succeeds(npm, "run", "--silent", "lint"),
        ]
    return all(results)


def selection(options):
    """Arguments for pytest. Slow tests run under --full, or when arguments choose the tests."""
    return options.arguments or ([] if options.full else ["-m", "not slow"])


def host_pytest(options, *arguments):
    python = environment.python_tools() / "python"
    return succeeds(python, "-m", "pytest", "-q", *arguments, *selection(options))


def pure(options):
    environment.python_tools()
    with cores.one("pure"):
        return host_pytest(options, "tests/pure")


def host(options):
    environment.npm_with_packages()  # axe-core
    environment.install_runtime()
    add_bytecode(Site())  # so that the jobs do not all make the same things
    Playground()
    sharing = ["-n", str(options.jobs), "--dist=worksteal"] * (options.jobs > 1)
    slowest = ["--durations=15"] * (not options.arguments)
    return host_pytest(
        options, *sharing, *slowest, "tests/host", "--runner=playwright", "--rt=chrome"
    )


def on_each_backend(run):
    def stage(options):
        with ThreadPoolExecutor() as pool:
            results = list(pool.map(lambda backend: run(options, backend), options.backends))
        return all(results)

    return stage


def dealing(options):
    return ["--deal-sweeps"] * (len(options.backends) > 1 and not options.arguments)


def browser(options, backend):
    arguments = [*selection(options), *dealing(options)]
    arguments += ["--durations=15"] * (not options.arguments)
    return browser_suite.run(arguments, options.jobs, backend)


def shares(options):
    """As few as fill the cores, since each compiles for itself the shaders that they all need."""
    return max(options.jobs // len(options.backends), 1)


def models(options, backend):
    return browser_suite.run_models(options.arguments or dealing(options), shares(options), backend)


def published(options, backend):
    return browser_suite.run_published(options.arguments, backend)


def specs(options, backend):
    hand = (BACKENDS.index(backend), len(BACKENDS)) if dealing(options) else ()
    return conformance.run(options.arguments, shares(options), backend, options.peer, *hand)


def modest(options, backend):
    return portability.on_modest_devices(options.arguments, shares(options), backend)


STAGES = {
    "lint": lint,
    "pure": pure,
    "host": host,
    "browser": on_each_backend(browser),
    "models": on_each_backend(models),
    "published": on_each_backend(published),
    "conformance": on_each_backend(specs),
    "modest": on_each_backend(modest),
    "firefox": lambda options: portability.in_firefox(options.arguments, options.jobs),
}
BACKENDS = ("webgl", "webgpu")
SLOW_STAGES = {"models", "conformance", "modest", "firefox"}


def parse_arguments():
    words = sys.argv[1:]
    split = words.index("--") if "--" in words else len(words)
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("stages", nargs="*", metavar="STAGE", help=f"any of {', '.join(STAGES)}")
    parser.add_argument("--full", action="store_true", help="include the slow stages and tests")
    parser.add_argument("--backend", choices=BACKENDS, help="the default is both")
    parser.add_argument("--jobs", type=int, help="browsers that share a stage")
    parser.add_argument(
        "--peer", action="store_true", help="run the specs on TensorFlow.js's own WebGL backend"
    )
    options = parser.parse_args(words[:split])
    if unknown := set(options.stages) - set(STAGES):
        parser.error(f"there is no stage {unknown.pop()!r}")
    left_out = {"published"} | (set() if options.full else SLOW_STAGES)
    options.stages = options.stages or [name for name in STAGES if name not in left_out]
    options.backends = [options.backend] if options.backend else BACKENDS
    options.arguments = words[split + 1 :]
    options.jobs = options.jobs or (1 if options.arguments else min(os.cpu_count() or 1, 8))
    return options


def failed_stages(options):
    start = time.monotonic()

    def fails(name):
        has_passed = STAGES[name](options)
        verdict = "passed" if has_passed else "failed"
        print(f"The {name} stage {verdict}, {time.monotonic() - start:.0f} s in.", flush=True)
        return not has_passed

    # The host stage takes every core, and has tests of timeouts, so it runs alone.
    together = [name for name in options.stages if name != "host"]
    with ThreadPoolExecutor(len(STAGES)) as pool:
        failed = list(itertools.compress(together, pool.map(fails, together)))
    return failed + ["host"] * ("host" in options.stages and fails("host"))


def main():
    options = parse_arguments()
    cores.set_count(options.jobs)
    try:
        failed = failed_stages(options)
    except HostError as error:
        sys.exit(f"Set-up failed: {error}")
    sys.exit(f"Failed stages: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
