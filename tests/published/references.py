"""`references.py NAME FOLDER` writes a published model, with onnxruntime's results for it."""

import json
import pickle
import shutil
import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from huggingface_hub import hf_hub_download

MINILM = "Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"
KOKORO = "onnx-community/Kokoro-82M-v1.0-ONNX"
PHONEMES = "həlˈoʊ."  # noqa: RUF001 (they are IPA's)


def padded_tokens():
    ids = np.int64([[101, 1996, 4937, 25126, 2182, 1012, 102], [101, 7592, 102, 0, 0, 0, 0]])
    return {"input_ids": ids, "attention_mask": np.sign(ids), "token_type_ids": 0 * ids}


def minilm_fused(path):
    from onnxruntime.transformers.optimizer import optimize_model

    model = optimize_model(hf_hub_download(*MINILM), "bert", num_heads=12, hidden_size=384)
    assert model.get_fused_operator_statistics()["Attention"] == 6
    model.save_model_to_file(str(path))
    return padded_tokens()


def minilm_4bit(path):
    from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer

    inputs = minilm_fused(path)
    quantizer = MatMulNBitsQuantizer(onnx.load(path), block_size=32)
    quantizer.process()
    assert any(node.op_type == "MatMulNBits" for node in quantizer.model.nodes())
    quantizer.model.save_model_to_file(str(path))
    return inputs


def minilm_extended(path):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    options.optimized_model_filepath = str(path)
    onnxruntime.InferenceSession(hf_hub_download(*MINILM), options)
    return padded_tokens()


def piper(path):
    voice = "rhasspy/piper-voices", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
    shutil.copyfile(hf_hub_download(*voice), path)
    settings = json.loads(Path(hf_hub_download(voice[0], f"{voice[1]}.json")).read_bytes())
    ids = [settings["phoneme_id_map"][symbol][0] for symbol in "_".join(f"^{PHONEMES}$")]
    scales = np.float32([0, 1, 0])  # no noise, so that it repeats
    return {"input": np.int64([ids]), "input_lengths": np.int64([len(ids)]), "scales": scales}


def kokoro(path, file="onnx/model.onnx"):
    shutil.copyfile(hf_hub_download(KOKORO, file), path)
    ids = np.int64([[0, 50, 83, 54, 156, 57, 135, 4, 0]])  # the same phonemes
    style = np.zeros((1, 256), np.float32)  # an average voice
    return {"input_ids": ids, "style": style, "speed": np.float32([2])}


def kokoro_with_phases(path):
    """The phases of rounding noise are given to it, so that the rest can be compared closely."""
    inputs, model = kokoro(path), onnx.load(path)
    pitch, phases = (f"/decoder/decoder/generator/{n}_output_0" for n in ("Transpose", "Concat_3"))
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in (pitch, phases))
    session = onnxruntime.InferenceSession(model.SerializeToString())
    (inputs[phases],) = session.run([phases], inputs)
    model.graph.output.pop()
    model.graph.input.append(onnx.helper.make_tensor_value_info(phases, 1, inputs[phases].shape))
    next(node for node in model.graph.node if phases in node.output).output[0] = "unused"
    onnx.save(model, path)
    return inputs


def kokoro_int8(path):
    return kokoro(path, "onnx/model_quantized.onnx")


name, folder = sys.argv[1], Path(sys.argv[2])
inputs = globals()[name](path := folder / f"{name}.onnx")
outputs = onnxruntime.InferenceSession(path).run(None, inputs)
(folder / f"{name}.pickle").write_bytes(pickle.dumps((inputs, outputs)))
