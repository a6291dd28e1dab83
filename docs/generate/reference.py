"""The API reference, from signatures and docstrings."""

import inspect
import textwrap

from surface import Entry, entries_of, namespace, namespaces

_INTRODUCTION = """# API reference

Generated from the docstrings by `python docs/generate`. A function that has a NumPy name takes
NumPy's arguments; [Arrays](arrays.md) lists the differences. Any name not on this page is private.
"""


def page() -> str:
    sections = [_INTRODUCTION]
    for path in namespaces():
        sections.append(f"## {f'pk.{path}'.rstrip('.')}\n\n{inspect.getdoc(namespace(path))}\n")
        entries = entries_of(path)
        if plain := [f"`{entry.name}`" for entry in entries if not entry.is_ours]:
            sections.append(textwrap.fill(f"Values: {', '.join(plain)}.", 100) + "\n")
        first_names: dict[object, str] = {}
        described = [entry for entry in entries if entry.is_ours]
        # A function is described under its own name, and its other names point there.
        for entry in sorted(described, key=lambda e: getattr(e.value, "__name__", "") != e.name):
            first_names.setdefault(entry.value, entry.path)
        sections.append("".join(_item(entry, first_names[entry.value]) for entry in described))
    return "\n".join(sections)


def _item(entry: Entry, first_name: str) -> str:
    if first_name != entry.path:
        return f"- **`{entry.path}`** is `{first_name}`.\n"
    text = textwrap.indent(inspect.getdoc(entry.value) or "", "  ").replace("*", r"\*")
    text = "\n".join(_unescape_code(line) for line in text.split("\n"))
    return f"- **`{entry.path}{entry.signature}`**\n{text}".rstrip() + "\n"


def _unescape_code(line: str) -> str:
    """Markdown shows a backslash in an indented block and between backticks."""
    if line.startswith(" " * 6):
        return line.replace(r"\*", "*")
    parts = line.split("`")
    parts[1::2] = [part.replace(r"\*", "*") for part in parts[1::2]]
    return "`".join(parts)
