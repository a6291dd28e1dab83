"""A kernel as scalar operations and loops, with no variables, calls or branches.

Both arms of a branch are computed and a `select` chooses, so `break` and `return` only make a
condition false. A value is the number of its operation: Pyodide cannot free long chains of objects.
"""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

from ..source import error_at

REALS = ("float", "double")
PAIRS = {"vec2": "float", "dvec2": "double"}  # the results of complex functions
MAX_OPERATIONS = 30_000

Place: TypeAlias = tuple[str, int]  # a file and a line


class Operation(NamedTuple):
    """`name` is a GLSL operator, function or type, or one of these.

    | name | operands | detail |
    |---|---|---|
    | constant | | its number |
    | given | | the GLSL of a uniform |
    | size | | an input's name, or "" for the grid, and an axis |
    | coordinate | | an axis |
    | read | an index for each axis | the input's name |
    | item | an index | a constant table's name, GLSL for a lane, and the least and most in it |
    | part | a pair | 0 or 1 |
    | select | a condition and two values | |
    | known | a value, then the arguments that gave it | the function whose slopes it has |
    | carried | | its own number, which keeps it apart |
    """

    name: str
    type: str
    operands: tuple[int, ...] = ()
    detail: Any = None


class Carried(NamedTuple):
    """A value that passes hand on. It is `inside` during a pass, and `after` once they are over."""

    first: int
    inside: int
    next: int
    after: int


class Loop(NamedTuple):
    """It runs while its first carried value holds.

    One with `passes` makes just so many instead. It stands in another loop, each of whose passes
    asks for one fewer, and it keeps checkpoints between them.
    """

    carried: tuple[Carried, ...]
    body: list["Step"]
    place: Place
    passes: int | None = None


class Deposit(NamedTuple):
    """Adds to the gradient of an element, which the operation `site` of the first flow read."""

    array: str
    indices: tuple[int, ...]
    amount: int
    site: int


Step: TypeAlias = int | Loop | Deposit


class Flow:
    """An operation is added once, and outside every loop that it does not depend on."""

    def __init__(
        self,
        name: str,
        rank: int,
        inputs: dict[str, str],
        definitions: dict[str, str],
        place: Place,
    ) -> None:
        self.name, self.rank = name, rank
        self.inputs = inputs  # the type of each
        self.definitions = definitions  # GLSL that its operations may need
        self.place = place  # of what is being added
        self.capped: set[Place] = set()  # the loops that only `max_iterations` may bound
        self.operations: list[Operation] = []
        self.places: list[Place] = []
        self.depths: list[int] = []  # in loops
        self.body: list[Step] = []
        self.results: list[int] = []
        self._open = [self.body]
        self._known: dict[Operation, int] = {}

    def like(self, more_inputs: dict[str, str]) -> "Flow":
        """An empty flow over the same grid and inputs."""
        inputs = self.inputs | more_inputs
        flow = Flow(self.name, self.rank, inputs, dict(self.definitions), self.place)
        flow.capped = self.capped
        return flow

    def add(self, name: str, type: str, *operands: int, detail: Hashable = None) -> int:
        if (simpler := self._simpler(name, type, operands)) is not None:
            return simpler
        operation = Operation(name, type, operands, detail)
        if operation not in self._known:
            depth = max([self.depths[x] for x in operands], default=0)
            self._known[operation] = value = self._new(operation, depth)
            self._open[depth].append(value)
        return self._known[operation]

    def constant(self, number: float, type: str) -> int:
        return self.add("constant", type, detail=float(number) if type in REALS else number)

    def number(self, value: int) -> Any:
        """None unless it is a constant."""
        operation = self.operations[value]
        return operation.detail if operation.name == "constant" else None

    def type(self, value: int) -> str:
        return self.operations[value].type

    def convert(self, value: int, type: str) -> int:
        return self.add(type, type, value)

    def select(self, condition: int, a: int, b: int) -> int:
        return self.add("select", self.type(a), condition, a, b)

    def coordinates(self) -> list[int]:
        return [self.add("coordinate", "int", detail=axis) for axis in range(self.rank)]

    def read_own(self, array: str) -> int:
        """This element of an input that has the grid's shape."""
        return self.add("read", self.inputs[array], *self.coordinates(), detail=array)

    def counted(self, first: int, passes: int, step: int) -> int:
        """A counter after so many passes."""
        return self.add("+", "int", first, self.add("*", "int", passes, self.constant(step, "int")))

    def deposit(self, deposit: Deposit) -> None:
        self._open[-1].append(deposit)

    def open_loop(self, firsts: Iterable[int]) -> list[int]:
        """Begin a loop's body, and give the values that it carries, as a pass finds them."""
        self._open.append([])
        return self._carried(firsts)

    def close_loop(
        self,
        firsts: Sequence[int],
        insides: Sequence[int],
        nexts: Sequence[int],
        place: Place,
        passes: int | None = None,
    ) -> list[int]:
        """End its body, and give the values that it carried, as they are afterwards."""
        body = self._open.pop()
        afters = self._carried(firsts)
        carried = tuple(map(Carried, firsts, insides, nexts, afters))
        self._open[-1].append(Loop(carried, body, place, passes))
        return [each.first if each.next == each.inside else each.after for each in carried]

    def step_of(self, carried: Carried) -> int | None:
        """The constant that each pass adds, if the value is a counter."""
        name, type, operands, _ = self.operations[carried.next]
        if type != "int" or name not in ("+", "-") or operands[0] != carried.inside:
            return None
        step: int | None = self.number(operands[1])
        return -step if step and name == "-" else step

    def prune(self) -> "Flow":
        """Drop all that no result or deposit needs."""
        self.body = self._needed(self.body, set(self.results))
        return self

    def _needed(self, steps: list[Step], live: set[int]) -> list[Step]:
        kept: list[Step] = []
        for step in reversed(steps):
            if isinstance(step, Deposit):
                live.update(step.indices, [step.amount])
            elif isinstance(step, Loop):
                is_used = any(each.after in live for each in step.carried)
                if not is_used and not any(isinstance(x, Deposit) for x in walk(step.body)):
                    continue
                step = self._needed_of_loop(step, live)
            elif step in live:
                live.update(self.operations[step].operands)
            else:
                continue
            kept.append(step)
        return kept[::-1]

    def _needed_of_loop(self, loop: Loop, live: set[int]) -> Loop:
        live.add(loop.carried[0].inside if loop.passes is None else loop.passes)
        carried, body = None, loop.body
        while carried != (more := [x for x in loop.carried if x.after in live or x.inside in live]):
            carried = more
            live.update(value for each in carried for value in (each.first, each.next))
            body = self._needed(loop.body, live)
        return loop._replace(carried=tuple(more), body=body)

    def _carried(self, firsts: Iterable[int]) -> list[int]:
        return [
            self._new(Operation("carried", self.type(x), (), len(self.depths)), len(self._open) - 1)
            for x in firsts
        ]

    def _new(self, operation: Operation, depth: int) -> int:
        if len(self.operations) >= MAX_OPERATIONS:
            raise error_at(
                self.place,
                f"{self.name} is too large to differentiate: it passes {MAX_OPERATIONS:,} "
                "operations here, where a list indexed by a variable takes one for each item; use "
                "shorter lists, split the kernel, or give it a rule with pk.custom_vjp",
            )
        self.operations.append(operation)
        self.places.append(self.place)
        self.depths.append(depth)
        return len(self.operations) - 1

    def _simpler(self, name: str, type: str, operands: tuple[int, ...]) -> int | None:
        """An operand or a constant that the operation comes down to."""
        if name == type and self.type(operands[0]) == type:
            return operands[0]
        if name not in ("select", "&&", "||", "!"):
            return None
        known = self.number(first := operands[0])
        if name == "!":
            return None if known is None else self.constant(not known, type)
        if name == "select":
            _, a, b = operands
            return a if known or a == b else None if known is None else b
        for a, b in (operands, operands[::-1]):
            if (known := self.number(a)) is not None:
                return b if known == (name == "&&") else a
        return first if first == operands[1] else None


def walk(steps: list[Step]) -> Iterator[Step]:
    """The steps, and those in their loops."""
    for step in steps:
        yield step
        if isinstance(step, Loop):
            yield from walk(step.body)


def used_by(flow: Flow, step: Step) -> Iterator[int]:
    """The values that a step takes, and for a loop, that its steps take."""
    for each in walk([step]):
        if isinstance(each, Deposit):
            yield from (*each.indices, each.amount)
        elif isinstance(each, Loop):
            yield from (value for x in each.carried for value in (x.first, x.next))
            yield from () if each.passes is None else (each.passes,)
        else:
            yield from flow.operations[each].operands
