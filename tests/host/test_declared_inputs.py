import gzip
import io
import zipfile

import pytest

from pykernels.host.cache import PROJECT_ROOT, HostError
from pykernels.host.declared import declared_inputs
from pykernels.host.session import Session
from pykernels.host.written import WrittenFiles

EXAMPLE = PROJECT_ROOT / "examples" / "train_digits.py"


def test_a_run_of_the_training_example_is_given_its_digits(tmp_path):
    script = tmp_path / EXAMPLE.name
    script.write_text(EXAMPLE.read_text(), "utf-8-sig", newline="\r\n")  # as Notepad saves
    session = Session(script, (), (), (), WrittenFiles(tmp_path))
    with zipfile.ZipFile(io.BytesIO(session.extras["inputs.zip"])) as inputs:
        assert len(gzip.decompress(inputs.read("digits.csv.gz")).splitlines()) == 1797


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("digits.csv.gz", "letters.csv", "has no file sklearn/datasets/data/letters.csv"),
        ('" = [', '" [', "is not TOML"),
        ("pykernels.inputs", "pykernels.input", "lines like"),
        ('"scikit-learn==', '"scikit-learn>=', "lines like"),
        ('"scikit-learn==', '"--pre==', "lines like"),
        ('"scikit-learn==', '"./scikit-learn==', "lines like"),
    ],
)
def test_a_wrong_declaration_is_explained(old, new, message, tmp_path):
    (script := tmp_path / "script.py").write_text(EXAMPLE.read_text().replace(old, new))
    with pytest.raises(HostError, match=message):
        declared_inputs(script)


def test_other_tools_metadata_is_left_alone(tmp_path):
    (script := tmp_path / "script.py").write_text('# /// script\n# dependencies = ["x"]\n# ///\n')
    assert declared_inputs(script) == []
