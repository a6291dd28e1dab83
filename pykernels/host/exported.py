"""Which of the site's files a page that the playground exports needs."""

import posixpath
import re

from .site import Site

_PAGE = "webapp/exported/page.html"  # which becomes index.html, so its links start at the root
_COMMENT = re.compile(r"/\*\*.*?\*/", re.DOTALL)  # types import modules that never load
_LINK = re.compile(r'"([\w./-]+\.(?:js|css|svg))"')
_UNUSED = (".d.ts", ".md", "package.json")


def exported_paths(site: Site) -> list[str]:
    """The runtime, and the page's modules and styles with all that they link to."""
    contents, linked = site.contents(), [_PAGE]
    for path in linked:
        text = _COMMENT.sub("", (site.read(path) or b"").decode())
        for link in _LINK.findall(text):
            folder = "" if path == _PAGE else posixpath.dirname(path)
            target = posixpath.normpath(posixpath.join(folder, link))
            if target in contents and target not in linked:
                linked.append(target)
    runtime = [path for path in contents if path.startswith("runtime/")]
    python = {"site.json", *site.manifest["archives"], *runtime}
    return linked[1:] + sorted(path for path in python if not path.endswith(_UNUSED))
