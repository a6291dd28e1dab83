import shutil
import subprocess
import sys

import pytest

from pykernels.host.cache import PROJECT_ROOT

_SOURCES = ("LICENSE", "README.md", "index.html", "package*.json", "pykernels", "pyproject.toml")


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    """Built from a git URL, of a repository that holds the working tree."""
    folder = tmp_path_factory.mktemp("wheel")
    (repository := folder / "repository").mkdir()
    for pattern in (*_SOURCES, "webapp", ".gitignore"):
        for path in PROJECT_ROOT.glob(pattern):
            (shutil.copytree if path.is_dir() else shutil.copy)(path, repository / path.name)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.test"]
    for step in (["init"], ["add", "."], ["commit", "--message=test"]):
        subprocess.run([*git, *step], cwd=repository, check=True, capture_output=True)
    build = [sys.executable, "-m", "pip", "wheel", "--no-deps", "--no-build-isolation"]
    subprocess.run([*build, f"git+{repository.as_uri()}"], cwd=folder, check=True)
    (built,) = folder.glob("*.whl")
    return built
