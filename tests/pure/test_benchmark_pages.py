import publish
import pytest
import results
from suite import report


def test_the_published_figures_are_those_of_the_data_file():
    for file, text in publish.generated().items():
        assert file.read_text("utf-8") == text, f"run benchmarks/publish.py, for {file.name}"


def test_a_run_replaces_its_own_cases_unless_its_device_is_another(tmp_path):
    def run(renderer, **cases):
        return {"webgpu": {"renderer": renderer, "has_peers": True, "cases": cases}}

    file = tmp_path / "results.json"
    results.update(file, [run("one", a=1, b=2)])
    results.update(file, [run("one", b=3)])
    assert results.read(file) == run("one", a=1, b=3)
    results.update(file, [run("two", b=4)])
    assert results.read(file) == run("two", b=4)


@pytest.mark.parametrize(
    ("fields", "missed"),
    [
        ({}, []),
        ({"target": 2}, ["speed"]),
        ({"target": 2, "of_limit": 0.9, "enough_of_limit": 0.8}, []),
        ({"of_limit": 0.5, "least_of_limit": 0.6}, ["limit"]),
        ({"MB": {"pykernels": 13, "jax-js": 20, "TensorFlow.js": 10}}, ["memory"]),
    ],
)
def test_a_case_is_judged_against_the_best_peer(fields, missed):
    times = {"pykernels": 2, "TensorFlow.js": 9, "jax-js": 3, "NumPy": 1}
    assert list(report.misses({"ms": times} | fields)) == missed
