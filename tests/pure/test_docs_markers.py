import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def test_each_example_that_is_left_to_another_test_names_a_real_one():
    for page in [*ROOT.glob("README.md"), *ROOT.glob("docs/*.md")]:
        for test in re.findall(r"<!-- tested by (.*?) -->", page.read_text("utf-8")):
            assert (ROOT / test).is_file(), f"{page.name} names {test}"
