"""Printed code. Lines are indented only at the end, so that a printer can move them about."""

from collections.abc import Iterable

Line = tuple[str, str]  # code, and the comment beside it


def render(lines: Iterable[Line]) -> str:
    rendered, indent = [], ""
    for code, comment in lines:
        if not code:
            rendered.append(indent + comment)
            continue
        if code[0] == "}":
            indent = indent[2:]
        rendered.append(f"{indent}{code}  {comment}" if comment else indent + code)
        if code[-1] == "{":
            indent += "  "
    return "\n".join(rendered)
