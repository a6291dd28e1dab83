"""The code blocks of docs/embedding.md, by the names in the comments before them."""

import re

from pykernels.host.cache import PROJECT_ROOT

_BLOCK = r"<!-- recipe: (\S+) -->\n(?:<!--[^\n]*\n)?```\w+\n(.*?)```"

RECIPES = dict(re.findall(_BLOCK, (PROJECT_ROOT / "docs/embedding.md").read_text("utf-8"), re.S))
