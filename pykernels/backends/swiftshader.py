"""Works around a fault in SwiftShader's compiler.

It searches every path through a loop's body, so each two-armed branch there doubles its time and
memory: 20 take a second, and 30 never finish. The search drops the paths that reach a block which
it has already seen. So a way around each branching function, though never taken, ends the doubling.
"""

import functools
import re

_MOST_BRANCHES = 14
_FOR_EACH_LANE = re.compile(r"(?<=  pk_eachLane\().*;(?=\))")  # what that macro repeats

_FUNCTION = re.compile(r"^(\w+) (\w+)\([^()]*\) \{((?:  //.*)?\n(?:  .*\n|\n)*)\}$", re.MULTILINE)
# A choice between plain variables becomes a select, and an `if` alone has one arm.
_BRANCH = re.compile(r"\?(?! [\w.]+ : [\w.]+[;),])|\belse\b|\breturn\b(?=.*\breturn\b)", re.DOTALL)


def with_bypasses(source: str) -> str:
    """The same program, on the same lines, in a form that compiles in reasonable time."""
    if not re.search(r"\b(for|while)\b", source):
        return source
    always = "pk_firstGroup >= 0" if "pk_firstGroup" in source else "gl_FragCoord.x > 0.0"
    bodies = {
        name: _FOR_EACH_LANE.sub(r"\g<0>" * 4, re.sub("//.*", "", body))
        for _, name, body in _FUNCTION.findall(source)
    }

    @functools.cache
    def count_inlined(name: str) -> int:
        body = bodies.pop(name, "")
        return len(_BRANCH.findall(body)) + sum(map(count_inlined, re.findall(r"(\w+)\(", body)))

    def bypass(function: re.Match[str]) -> str:
        result, _, body = function.groups()
        if not _BRANCH.search(body) or body.count("{") != body.count("}"):
            return function[0]
        unreached = "" if result == "void" else f"{result} pk_unset; return pk_unset; "
        return function[0].replace(body, f" if ({always}) {{{body}}} {unreached}")

    if count_inlined("main") <= _MOST_BRANCHES:
        return source
    return _FOR_EACH_LANE.sub(
        functools.partial(_bypass_statement, always), _FUNCTION.sub(bypass, source)
    )


def _bypass_statement(always: str, statement: re.Match[str]) -> str:
    return f"if ({always}) {{{statement[0]}}}" if "?" in statement[0] else statement[0]
