"""Rewrites the generated pages: `python docs/generate`, with tests/requirements.txt installed."""

import sys
from pathlib import Path

DOCS = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(DOCS.parent))

import coverage_table  # noqa: E402
import reference  # noqa: E402

(DOCS / "api.md").write_text(reference.page(), encoding="utf-8")
(DOCS / "coverage.md").write_text(coverage_table.page(), encoding="utf-8")
