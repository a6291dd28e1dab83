"""The code blocks of docs/embedding.md, by the names in the comments before them."""

import re
from pathlib import Path

from pykernels.host.cache import PROJECT_ROOT

_BLOCK = r"<!-- recipe: (\S+) -->\n(?:<!--[^\n]*\n)?```\w+\n(.*?)```"


def _recipes_in(file):
    return dict(re.findall(_BLOCK, file.read_text("utf-8"), re.S))


RECIPES = _recipes_in(PROJECT_ROOT / "docs/embedding.md")
WITHOUT_INIT = RECIPES | _recipes_in(Path(__file__).with_name("without_init.md"))
