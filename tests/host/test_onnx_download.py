import numpy as np
import onnx
from onnx.numpy_helper import from_array

from pykernels.host.runner import run_script
from pykernels.host.site import Site

SCRIPT = """
import js
import pykernels as pk

reports = []
url = f"{js.location.origin}/zoo/model.onnx?download=true"
model = await pk.onnx.load_url(url, progress=lambda *counts: reports.append(counts))
print(model(2.0)["y"][-1].item(), *reports[-1], reports == sorted(reports))
"""


def test_external_data_is_downloaded_from_beside_the_model(tmp_path, monkeypatch, capsys):
    model = onnx.parser.parse_model(
        '<ir_version: 9, opset_import: ["": 13]> g (float x) => (float[n] y) { y = Mul(x, w) }'
    )
    model.graph.initializer.append(from_array(np.arange(100_000, dtype=np.float32), "w"))
    onnx.save(model, tmp_path / "model.onnx", save_as_external_data=True, location="w #1.bin")
    files = {f"zoo/{file.name}": file.read_bytes() for file in tmp_path.iterdir()}
    read = Site.read
    monkeypatch.setattr(Site, "read", lambda site, path: files.get(path) or read(site, path))
    (tmp_path / "script.py").write_text(SCRIPT)

    assert run_script(tmp_path / "script.py", timeout=100) == 0
    total = sum(map(len, files.values()))
    assert capsys.readouterr().out == f"199998.0 {total} {total} True\n"
