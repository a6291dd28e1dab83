"""Runs axe-core over a page, with every rule that it has by default."""

import itertools

from pykernels.host.cache import PROJECT_ROOT

WIDE, NARROW = {"width": 1280, "height": 800}, {"width": 390, "height": 664}

_AXE = PROJECT_ROOT / "node_modules" / "axe-core" / "axe.min.js"
_VIOLATIONS = """async () => {
  const { violations } = await axe.run({ resultTypes: ["violations"] });
  const faults = violations.flatMap(({ id, nodes }) =>
    nodes.map(({ target, failureSummary }) => `${id} at ${target}: ${failureSummary}`),
  );
  const isTooWide = document.documentElement.scrollWidth > innerWidth;
  return isTooWide ? [...faults, "the page scrolls sideways"] : faults;
}"""


def violations(page, unfold=None):
    """At both widths, light and dark. `unfold` opens a menu, which a change of width closes."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(_AXE.read_text("utf-8"))
    found = []
    for viewport, scheme in itertools.product((NARROW, WIDE), ("dark", "light")):
        page.set_viewport_size(viewport)
        page.emulate_media(color_scheme=scheme)
        page.wait_for_function(f"document.documentElement.style.colorScheme === '{scheme}'")
        if unfold:
            unfold()
        found += [f"{viewport['width']}, {scheme}: {each}" for each in page.evaluate(_VIOLATIONS)]
        if unfold:
            page.keyboard.press("Escape")
    return found
