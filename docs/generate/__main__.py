"""Rewrites the generated pages, and pins the signatures of new public names.

Run `python docs/generate`, with tests/requirements.txt installed.
"""

import sys
from pathlib import Path

DOCS = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(DOCS.parent))

import coverage_table  # noqa: E402
import reference  # noqa: E402
import surface  # noqa: E402

(DOCS / "api.md").write_text(reference.page(), encoding="utf-8")
(DOCS / "coverage.md").write_text(coverage_table.page(), encoding="utf-8")

pinned = DOCS.parent / "tests" / "pure" / "public_api.txt"
pinned.write_text(surface.with_new_names(pinned.read_text("utf-8")), encoding="utf-8")
