"""Two published tokenizers, with what the `tokenizers` package makes of awkward text."""

import json
import shutil
import sys
from pathlib import Path

from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

REPOSITORIES = {
    "minilm": "Xenova/all-MiniLM-L6-v2",
    "smollm2": "HuggingFaceTB/SmolLM2-135M-Instruct",
}
TEXTS = [
    "",
    " ",
    "Don't  stop , it's 3.14159 o'clock !\r\n\r\n\tdef f(x):\n        return x**2  \n",
    "<|im_start|>user\nHi<|im_end|>\n [SEP] [sep] <|im_ <b>&amp;</b> __proto__ constructor",
    "Crème brûlée, cre\u0300me, İstanbul, Straße, ﬁn, ǅ",
    "ΟΔΟΣ, Σίσυφος; Привет",
    "你好世界。日本語のがぎぐ 한국어 a𠀀b𫠝c",
    "नमस्ते दुनिया مرحبا ภาษาไทย",
    "👩‍👩‍👧 🇩🇪👍🏽 ok😀",
    "x ² and ½ of  ٣٤ or Ⅷ",
    "\ufeffa \ufeff b \x85c\xa0\xa0d\u2003e\u200bf\u2028g\0h\x7f",
    "a lost \ufffd character, and one at the end \ufffd",
    "z" * 300 + " word" * 300,
]

folder, cases = Path(sys.argv[1]), {}
for name, repository in REPOSITORIES.items():
    file = hf_hub_download(repository, "tokenizer.json")
    shutil.copyfile(file, folder / f"{name}_tokenizer.json")
    tokenizer = Tokenizer.from_file(file)
    tokenizer.no_padding()
    tokenizer.no_truncation()
    cases[name] = [
        {
            "text": text,
            "ids": (ids := tokenizer.encode(text).ids),
            "bare_ids": tokenizer.encode(text, add_special_tokens=False).ids,
            "decoded": tokenizer.decode(ids),
            "spelled": tokenizer.decode(ids, skip_special_tokens=False),
        }
        for text in TEXTS
    ]
(folder / "token_ids.json").write_text(json.dumps(cases))
