"""Writes a flow as GLSL, for one element."""

import functools
from collections.abc import Callable, Sequence

from ...glsl import addressing
from ...glsl.program import capitalize
from ...glsl.source import function, indent, lines, tidy
from ..translator.support import SUPPORT, needed_by
from ..translator.values import convert, literal
from .flow import PAIRS, Deposit, Flow, Loop, Step, used_by, walk

_CHECKPOINT_WORDS = 512  # that one loop may keep
_FEWEST_CHECKPOINTS, _MOST_CHECKPOINTS = 8, 24

_OWN = {
    **{
        f"pk_chain{type.capitalize()}": f"""
            {type} pk_chain{type.capitalize()}({type} a, {type} b) {{
              {type} product = a * b;
              return any(bvec2(pk_isZero(a), pk_isZero(b))) ? {type}(0) : product;
            }}
        """
        for type in ("float", "double")
    },
    "pk_randomNumber": """
        float pk_randomNumber(uint seed, int drawn) {
          uvec4 words = pk_threefry(uvec4(pk_element, drawn >> 2, 0, 0), uvec4(seed, 0, 0, 0));
          return float(words[drawn & 3] >> 8) * (1.0 / 16777216.0);
        }
    """,
    "pk_stride": """
        // How many of the passes ahead to make before the next checkpoint. With `free` of those and
        // `sweeps` repeats of each pass, a binomial coefficient's worth of passes can be undone.
        int pk_stride(int ahead, int free) {
          float sweeps = 1.0, room = float(max(free, 1));
          for (float reach = room + 1.0; reach < float(ahead); reach *= 1.0 + room / sweeps) {
            sweeps += 1.0;
          }
          return max(int(float(ahead) * sweeps / (float(free) + sweeps)), free == 0 ? ahead : 1);
        }
    """,
}
_DEFINITIONS = SUPPORT | {name: tidy(code) for name, code in _OWN.items()}

# From a deposit and the GLSL of its indices and its amount, to statements.
Depositor = Callable[[Deposit, list[str], str], str]
# From a deposit and the GLSL of those indices that are known by now, by their axes, to a test that
# holds if it may be wanted.
Filter = Callable[[Deposit, dict[int, str]], str]


def element_function(
    flow: Flow, deposit: Depositor | None = None, is_wanted: Filter | None = None
) -> str:
    """`pk_run(element)`, which leaves result k in `pk_value{k}`. `pk_grid` must be a uniform."""
    writer = _Writer(flow, deposit, is_wanted)
    body = writer.steps(flow.body)
    results = [f"pk_value{k} = {writer.name(x)};" for k, x in enumerate(flow.results)]
    declared = [f"{flow.type(x)} pk_value{k};" for k, x in enumerate(flow.results)]
    start = "pk_element = element;" * ("pk_randomNumber" in body)
    locate = addressing.unravel("element", "pk_grid", flow.rank)
    return lines(*declared, function("void pk_run(int element)", start, locate, body, *results))


def with_definitions(code: str, flow: Flow | None = None) -> str:
    """The code, after all that it needs beyond the prelude."""
    needed = needed_by(code, _DEFINITIONS | (flow.definitions if flow else {}))
    return "\n\n".join([*needed.values(), code])


def flat_deposit(step: Deposit, indices: list[str], amount: str) -> str:
    """A call of `pk_deposit` with a flat index. `pk_shape` must be a uniform."""
    return f"pk_deposit({addressing.ravel(indices, 'pk_shape')}, {amount});"


class _Writer:
    def __init__(self, flow: Flow, deposit: Depositor | None, is_wanted: Filter | None) -> None:
        self._flow, self._deposit, self._is_wanted = flow, deposit, is_wanted
        self._names: dict[int, str] = {}

    def name(self, value: int) -> str:
        return self._names.get(value, f"v{value}")

    def steps(self, steps: Sequence[Step]) -> str:
        return "\n".join(filter(None, map(self._step, steps)))

    def _step(self, step: Step) -> str:
        if isinstance(step, Loop):
            return self._loop(step) if step.passes is None else self._recall(step)
        if isinstance(step, Deposit):
            assert self._deposit
            return self._deposit(step, list(map(self.name, step.indices)), self.name(step.amount))
        name, type, operands, _ = self._flow.operations[step]
        if name == "known" or (not operands and name != "read"):
            self._names[step] = self._expression(step)
            return ""
        return f"{type} v{step} = {self._expression(step)};"

    def _expression(self, value: int) -> str:
        name, type, operands, detail = self._flow.operations[value]
        given = list(map(self.name, operands))
        match name:
            case "constant":
                return _constant(detail, type)
            case "given":
                return str(detail)
            case "size":
                return f"{f'{detail[0]}Shape' if detail[0] else 'pk_grid'}[{detail[1]}]"
            case "coordinate":
                return f"c{detail}"
            case "known":
                return given[0]
            case "item":
                return f"{detail[0]}[{given[0]}]{detail[1]}"
            case "part":
                return f"{given[0]}.{'xy'[detail]}"
            case "select":
                return "{} ? {} : {}".format(*given)
            case "read":
                name = f"get{capitalize(detail)}"
        if not name[0].isalpha():
            return f" {name} ".join(given) if len(given) == 2 else name + given[0]
        if type in PAIRS:
            given = [f"{type}({a}, {b})" for a, b in zip(given[::2], given[1::2], strict=True)]
        return f"{name}({', '.join(given)})"

    def _body(self, loop: Loop) -> str:
        """Inner loops that only deposit are skipped in a pass where no deposit is wanted."""
        needed, optional = split_pass(self._flow, loop) if self._is_wanted else (loop.body, [])
        first, depth = self.steps(needed), self._flow.depths[loop.carried[0].inside]
        if not optional or not self._is_wanted:
            return first
        tests = [
            self._is_wanted(step, {k: self.name(x) for k, x in _known(self._flow, step, depth)})
            for step in walk(optional)
            if isinstance(step, Deposit)
        ]
        test = " || ".join(dict.fromkeys(tests))
        return lines(first, function(f"if ({test})", self.steps(optional)))

    def _pass(self, loop: Loop) -> str:
        """One value may be handed on to another, so all are taken before any is changed."""
        body, insides = self._body(loop), {each.inside for each in loop.carried}
        held, changes = [], []
        for _, inside, following, after in loop.carried:
            self._names[after], value = f"v{inside}", self.name(following)
            if following != inside:
                if value in {f"v{x}" for x in insides}:
                    held.append(f"{self._flow.type(inside)} next{inside} = {value};")
                    value = f"next{inside}"
                changes.append(f"v{inside} = {value};")
        return lines(body, *held, *changes)

    def _loop(self, loop: Loop) -> str:
        recalls = (x for x in loop.body if isinstance(x, Loop) and x.passes is not None)
        return lines(
            *map(self._checkpoints, recalls),
            *(
                f"{self._flow.type(x.inside)} v{x.inside} = {self.name(x.first)};"
                for x in loop.carried
            ),
            f"while (v{loop.carried[0].inside}) {{\n{indent(self._pass(loop))}\n}}",
        )

    def _checkpoints(self, loop: Loop) -> str:
        """A stack of states, with the number of passes that made each."""
        room, tag = _room(loop), loop.carried[0].inside
        stacks = (
            f"{self._flow.type(x)} saved{x}[{room}];\nsaved{x}[0] = {self.name(first)};"
            for first, x, _, _ in loop.carried
        )
        return lines(f"int top{tag} = 0, marks{tag}[{room}];\nmarks{tag}[0] = 0;", *stacks)

    def _recall(self, loop: Loop) -> str:
        assert loop.passes is not None
        wanted, tag = self.name(loop.passes), loop.carried[0].inside
        top, marks, made, stop = (f"{stem}{tag}" for stem in ("top", "marks", "made", "stop"))
        insides = [each.inside for each in loop.carried]
        save = (f"saved{inside}[{top}] = v{inside};" for inside in insides)
        return lines(
            f"{top} -= int({marks}[{top}] > {wanted});",
            *(f"{self._flow.type(x)} v{x} = saved{x}[{top}];" for x in insides),
            f"int {made} = {marks}[{top}];",
            function(
                f"while ({made} < {wanted})",
                f"int {stop} = {made} + pk_stride({wanted} - {made}, {_room(loop) - 1} - {top});",
                function(f"for (; {made} < {stop}; {made}++)", self._pass(loop)),
                function(f"if ({made} < {wanted})", f"{top}++;\n{marks}[{top}] = {made};", *save),
            ),
        )


def split_pass(flow: Flow, loop: Loop) -> tuple[list[Step], list[Step]]:
    """The steps that each pass needs, and if they have a loop, those that only serve deposits."""
    depth, live = flow.depths[loop.carried[0].inside], {each.next for each in loop.carried}
    deposits = (step for step in walk(loop.body) if isinstance(step, Deposit))
    live.update(x for step in deposits for _, x in _known(flow, step, depth))
    needed: list[Step] = []
    optional: list[Step] = []
    for step in reversed(loop.body):
        is_needed = isinstance(step, int) and step in live
        if isinstance(step, Loop):  # one with checkpoints must see every pass
            is_needed = step.passes is not None or any(x.after in live for x in step.carried)
        if is_needed:
            live.update(used_by(flow, step))
        (needed if is_needed else optional).append(step)
    has_loop = any(isinstance(step, Loop) for step in optional)
    return (needed[::-1], optional[::-1]) if has_loop else (loop.body, [])


def _known(flow: Flow, deposit: Deposit, depth: int) -> list[tuple[int, int]]:
    """The axis and the value of each index that no deeper loop changes."""
    return [(k, x) for k, x in enumerate(deposit.indices) if flow.depths[x] <= depth]


def _room(loop: Loop) -> int:
    return min(max(_CHECKPOINT_WORDS // len(loop.carried), _FEWEST_CHECKPOINTS), _MOST_CHECKPOINTS)


@functools.lru_cache(maxsize=1024)
def _constant(number: float, type: str) -> str:
    if type == "bool":
        return literal(bool(number)).code
    return convert(literal(number), type).within()
