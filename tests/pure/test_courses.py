"""The playground's exercises, judged through `simulate`."""

import importlib.util
import json
import re
import runpy
import sys
import textwrap

import numpy as np
import pytest

from pykernels.host.cache import PROJECT_ROOT
from pykernels.host.playground import list_examples

WEBAPP = PROJECT_ROOT / "webapp"

# The package around it needs Pyodide.
_spec = importlib.util.spec_from_file_location("course", WEBAPP / "session/course/__init__.py")
sys.modules["course"] = course = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(course)
EXERCISES = course.EXERCISES

FIRST_FAULTS = {
    "threads/01_guard": r"thread 4 of block 2 asks for clock\[21\]",
    "threads/02_stride": r"21 of 29 .* needed\[8\], which no thread wrote",
    "threads/03_grid": "A data race.* no barrier orders two blocks",
    "threads/04_shared": "values are right, but thread 0 makes 9 global reads, and the budget is 1",
    "threads/05_halo": r"The first is counts\[\d+\], which thread \d+ wrote on line",
    "threads/06_reduction": "thread 0 makes 16 shared reads, and the budget is 12",
    "threads/07_scan": r"The first is packed\[\d+\]",
    "threads/08_tiles": "thread 0 makes 14 global reads, and the budget is 4",
    "threads/09_atomics": r"A data race.* votes\[\d\]",
    "threads/10_contention": "thread 0 makes 4 global atomics, and the budget is 1",
    "threads/11_race": r"A data race.* table\[\d+\]",
}


def source(id):
    return (WEBAPP / "examples" / f"{id}.py").read_text("utf-8")


def solution(id):
    return EXERCISES[id].refusal("")["solution"]


@pytest.fixture
def judge(tmp_path):
    def verdict(id, body=None, decorator=None):
        """The file is cut after its kernel, since the rest draws."""
        head, own = re.match(r"(?s)(.*\ndef .*?:\n)((?:    [^\n]*\n)+)", source(id)).groups()
        head = re.sub("@.*", decorator, head) if decorator else head
        file = tmp_path / f"answer{len(list(tmp_path.iterdir()))}.py"
        file.write_text(head + (textwrap.indent(body, "    ") if body else own), "utf-8")
        found = EXERCISES[id].judge(runpy.run_path(str(file)), has_gpu=False)
        lines = file.read_text("utf-8").split("\n")
        blamed = [lines[mark["line"] - 1].strip() for mark in found.get("marks", [])]
        return json.loads(json.dumps(found)) | {"blamed": blamed}

    return verdict


def test_each_listed_exercise_has_a_check():
    ids = [each["id"] for each in list_examples()]
    assert [id for id in ids if id.startswith(("exercises/", "threads/"))] == list(EXERCISES)


@pytest.mark.parametrize("id", EXERCISES)
def test_the_solution_passes(judge, id):
    verdict = judge(id, solution(id))
    assert verdict["isSolved"], verdict["message"]


@pytest.mark.parametrize("id", EXERCISES)
def test_the_starting_point_fails_helpfully(judge, id):
    verdict = judge(id)
    assert not verdict["isSolved"]
    assert re.search(FIRST_FAULTS.get(id, r"The first is result\["), verdict["message"])
    assert verdict["table"] if "The first is" in verdict["message"] else verdict["blamed"]


@pytest.mark.parametrize("id", FIRST_FAULTS)
def test_the_task_states_its_launch_and_budgets(id):
    exercise = EXERCISES[id]
    launch, budget = re.search("Launch: (.*)\nBudget: (.*)", source(id)).groups()
    assert list(map(int, re.findall(r"\d+", launch))) == np.ravel(exercise.launch).tolist()
    budgets = (exercise.reads, exercise.atomics, exercise.shared_reads)
    assert list(map(int, re.findall(r"\d+", budget))) == [each for each in budgets if each]


def test_the_first_wrong_element_stands_beside_the_expected_one(judge):
    verdict = judge("exercises/01_map", "i = pk.index()\nreturn x[i] + (10 if i != 3 else 0)")
    x = json.loads(verdict["inputs"].removeprefix("x = ").replace(".", ""))
    assert verdict["message"] == "1 of 6 elements is wrong. The first is result[3]."
    assert [row for row in verdict["table"] if row[3]] == [
        ["result[3]", str(x[3] + 10), str(x[3]), True]
    ]


@pytest.mark.parametrize("decorator", ["@pk.kernel", '@pk.kernel(bounds="clip")'])
@pytest.mark.parametrize(
    "rest",
    ["return (x[max(i - 1, 0)] + x[i] + right) / 3", solution("exercises/06_stencil")],
    ids=["used", "unused"],
)
def test_the_stencil_refuses_a_read_out_of_range(judge, decorator, rest):
    verdict = judge("exercises/06_stencil", f"i = pk.index()\nright = x[i + 1]\n{rest}", decorator)
    assert re.match(r"(?s)IndexError.*element \(5,\)", verdict["message"])
    assert verdict["blamed"] == ["right = x[i + 1]"]


@pytest.mark.parametrize(
    ("id", "old", "new", "message"),
    [
        ("01_guard", "laps.size", "20", "IndexError"),
        ("01_guard", "if i < laps.size", "for i in range(laps.size)", "A data race"),
        ("01_guard", "if i < laps.size", "for i in range(laps.size * (i == 0))", "40 global reads"),
        ("04_shared", "] = own", "] = times[i]", "2 global reads, and the budget is 1"),
        ("04_shared", "cuda.syncthreads()", "", "no thread has written yet"),
        ("07_scan", "0\n    cuda.syncthreads()", "0", "A data race"),
        ("08_tiles", "x]\n    cuda.syncthreads()\nif", "x]\nif", "A data race"),
        ("09_atomics", ", 1)", ", 1)\n    ballots[i] = 0", "ballots is an input"),
        ("09_atomics", "cuda.grid(1)", "[]", "KernelError"),
    ],
)
def test_a_spoilt_solution_is_refused(judge, id, old, new, message):
    verdict = judge(f"threads/{id}", solution(f"threads/{id}").replace(old, new))
    assert not verdict["isSolved"]
    assert message in verdict["message"]


def test_the_maps_name_the_threads_at_each_element(judge):
    read, written = judge("threads/01_guard", solution("threads/01_guard"))["touches"]["maps"]
    assert [read["name"], read["kind"], written["kind"]] == ["clock", "read", "write"]
    assert [threads for _, threads, _ in read["cells"][:3]] == [[0], [0, 1], [1, 2]]
    assert written["cells"] == [[f"laps[{k}]", [k], False] for k in range(20)]


def test_a_race_marks_its_element_and_both_lines(judge):
    verdict = judge("threads/11_race")
    assert verdict["blamed"] == ["table[(t + 1) % 12] = gift", "purse += table[t] - gift"]
    (marked,) = {cell[0] for map in verdict["touches"]["maps"] for cell in map["cells"] if cell[2]}
    assert marked in verdict["message"]


@pytest.mark.parametrize("id", ["exercises/01_map", "threads/01_guard"])
def test_a_missing_kernel_is_named(id):
    name = EXERCISES[id].kernel
    for namespace in ({}, {name: np.diff}):
        assert f"a kernel named {name}" in EXERCISES[id].judge(namespace)["message"]
