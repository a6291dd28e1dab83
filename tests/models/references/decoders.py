"""Decoders with a growing cache, and what onnxruntime gives as they read some tokens.

python decoders.py FOLDER               a tiny random GPT-2, and a GroupQueryAttention
python decoders.py FOLDER --published   distilgpt2 in place of the first
"""

import sys
import warnings
from pathlib import Path

import numpy as np
import onnxruntime
import torch
from onnx import TensorProto, helper, numpy_helper, save
from transformers import DynamicCache, GPT2Config, GPT2LMHeadModel

PROMPT, STEPS = 5, 20
random = np.random.default_rng(0)


class WithPast(torch.nn.Module):
    def __init__(self, model):
        super().__init__()
        self.model = model

    def forward(self, ids, mask, *past):
        cache = DynamicCache()
        for layer in range(len(past) // 2):
            cache.update(past[2 * layer], past[2 * layer + 1], layer)
        logits = self.model(input_ids=ids, attention_mask=mask, past_key_values=cache).logits
        return logits, *(x for layer in cache.layers for x in (layer.keys, layer.values))


def export_gpt2(file, model):
    """It gives the empty cache, and the other inputs of a step."""
    config = model.config
    names = [f"past{k}" for k in range(2 * config.n_layer)]
    heads, features = config.n_head, config.n_embd // config.n_head
    past = [torch.zeros(1, heads, 4, features) for _ in names]
    torch.onnx.export(
        WithPast(model).eval(),
        (torch.ones(1, 3, dtype=torch.int64), torch.ones(1, 7, dtype=torch.int64), *past),
        file,
        dynamo=False,
        input_names=["ids", "mask", *names],
        dynamic_axes={"ids": {1: "new"}, "mask": {1: "all"}} | {k: {2: "old"} for k in names},
    )

    def inputs(new, total):
        return {"ids": random.integers(200, size=(1, new)), "mask": np.ones((1, total), np.int64)}

    return dict.fromkeys(names, np.zeros((1, heads, 0, features), np.float32)), inputs


def export_grouped(file):
    angles = np.arange(64)[:, None] * 0.3 ** np.arange(8)
    tables = {"cos": np.cos(angles), "sin": np.sin(angles)}
    floats, ints = ["q", "k", "v", "past0", "past1"], ["lasts", "total"]
    node = helper.make_node(
        *("GroupQueryAttention", [*floats, *ints, *tables], ["y", "keys", "values"]),
        domain="com.microsoft",
        num_heads=4,
        kv_num_heads=2,
        do_rotary=1,
    )

    def typed(names, kind):
        return [helper.make_tensor_value_info(name, kind, None) for name in names]

    graph = helper.make_graph(
        *([node], "grouped", typed(floats, TensorProto.FLOAT) + typed(ints, TensorProto.INT32)),
        typed(node.output, TensorProto.FLOAT),
        [numpy_helper.from_array(np.float32(x), name) for name, x in tables.items()],
    )
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    save(helper.make_model(graph, opset_imports=opsets, ir_version=8), file)

    def inputs(new, total):
        q, k, v = (random.standard_normal((1, new, n), np.float32) for n in (64, 32, 32))
        sizes = {"lasts": np.int32([total - 1]), "total": np.array(total, np.int32)}
        return {"q": q, "k": k, "v": v} | sizes

    return dict.fromkeys(floats[3:], np.zeros((1, 2, 0, 16), np.float32)), inputs


def record(file, past, inputs):
    session = onnxruntime.InferenceSession(file)
    arrays = {f"past/{name}": x for name, x in past.items()}
    for step in range(STEPS):
        given = inputs(1 if step else PROMPT, PROMPT + step)
        result, *cache = session.run(None, given | past)
        past = dict(zip(past, cache, strict=True))
        arrays |= {f"{step}/{name}": x for name, x in given.items()} | {f"result/{step}": result}
    np.savez(file.with_suffix(".npz"), **arrays)


warnings.simplefilter("ignore")
torch.manual_seed(0)
if "--published" in sys.argv:
    gpt2 = GPT2LMHeadModel.from_pretrained("distilbert/distilgpt2", attn_implementation="eager")
else:
    sizes = {"n_layer": 2, "n_embd": 48, "n_head": 3, "vocab_size": 200, "initializer_range": 0.2}
    gpt2 = GPT2LMHeadModel(GPT2Config(**sizes, attn_implementation="eager"))
folder = Path(sys.argv[1])
record(file := folder / "gpt2.onnx", *export_gpt2(file, gpt2))
record(file := folder / "grouped.onnx", *export_grouped(file))
