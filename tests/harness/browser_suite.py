"""Runs tests/browser or tests/models in Pyodide workers, shared among several browsers."""

import json
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from pykernels.host.cache import PROJECT_ROOT, HostError
from pykernels.host.declared import declared_inputs
from pykernels.host.runner import run_script

from . import cores
from .environment import (
    TABLES,
    TESTS,
    install_runtime,
    model_files,
    published_files,
    reference_files,
)

REQUIREMENTS = ("pytest==9.2.0", "hypothesis==6.177.3", "mpmath==1.3.0")
PUBLISHED = (
    "minilm_fused",
    "minilm_extended",
    "minilm_4bit",
    "piper",
    "kokoro",
    "kokoro_with_phases",
    "kokoro_int8",
)
_TIMEOUT_SECONDS = 2400


def run(pytest_arguments, jobs, backend, name="browser", **setting):
    install_runtime(REQUIREMENTS)
    inputs = [TESTS / "browser", *reference_files()]
    inputs.append(PROJECT_ROOT / "benchmarks" / "suite" / "programs")
    training = PROJECT_ROOT / "examples" / "train_digits.py"
    with cores.setting_up("digits"):
        inputs += [*TABLES, training, *declared_inputs(training)]
    inputs += [*PROJECT_ROOT.glob("README.md"), *PROJECT_ROOT.glob("docs")]
    return _run(name, inputs, pytest_arguments, jobs, backend, **setting)


def run_models(pytest_arguments, jobs, backend):
    install_runtime(REQUIREMENTS)
    inputs = [TESTS / "models", PROJECT_ROOT / "docs" / "models.md", *model_files()]
    inputs += [PROJECT_ROOT / "docs" / "language.md", PROJECT_ROOT / "examples" / "chat.py"]
    arguments = ["-o", "testpaths=models", *pytest_arguments]
    return _run("models", inputs, arguments, jobs, backend)


def run_published(names, backend):
    """One at a time, since each file is copied into the page."""
    install_runtime(REQUIREMENTS)
    if unknown := set(names).difference(PUBLISHED):
        raise HostError(f"{unknown.pop()!r} is not one of {', '.join(PUBLISHED)}")
    arguments = ["-o", "testpaths=published"]
    results = [
        _run("models", [TESTS / "published", *published_files(name)], arguments, 1, backend)
        for name in names or PUBLISHED
    ]
    return all(results)


def _run(name, inputs, pytest_arguments, jobs, backend, devices=("",), run_script=run_script):
    """Each of `devices` names the limits to imitate, or none, and is shared among `jobs`."""
    inputs = [*inputs, PROJECT_ROOT / "pyproject.toml", PROJECT_ROOT / "webapp" / "examples"]
    shares = [(device, str(share)) for device in devices for share in range(jobs)]

    def run_share(share):
        with cores.one(name), tempfile.TemporaryDirectory() as folder:
            status = run_script(
                TESTS / "harness" / "in_browser.py",
                [*share, str(jobs), *pytest_arguments],
                inputs=inputs,
                output=Path(folder),
                timeout=_TIMEOUT_SECONDS,
                requirements=REQUIREMENTS,
                backend=backend,
            )
            report = Path(folder) / "outcomes.json"
            return status, Counter(json.loads(report.read_text()) if report.is_file() else {})

    with ThreadPoolExecutor(len(shares)) as pool:
        statuses, counts = zip(*pool.map(run_share, shares), strict=True)
    outcomes = sum(counts, Counter())
    print(f"{name}-{backend}: {outcomes['passed']} passed, {outcomes['failed']} failed", flush=True)
    if outcomes["skipped"]:
        print(f"{outcomes['skipped']} tests were skipped, which counts as a failure")
    return not any(statuses) and outcomes["passed"] == outcomes.total() > 0
