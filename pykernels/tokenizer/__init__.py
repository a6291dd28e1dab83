"""Text to token ids and back, by Hugging Face's JavaScript tokenizer."""

import operator
import os
from collections.abc import AsyncIterable, AsyncIterator, Iterable
from pathlib import Path
from typing import Any, SupportsIndex

from ..browser import check_is_browser, load_script, to_javascript

LIBRARY = "@huggingface/tokenizers@0.2.0"
LIBRARY_FILE = "tokenizers.min.mjs"

_CDN_URL = f"https://cdn.jsdelivr.net/npm/{LIBRARY}/dist/{LIBRARY_FILE}"
_UNFINISHED = "\N{REPLACEMENT CHARACTER}"


async def load_tokenizer(
    file: str | os.PathLike[str] | bytes, /, *, library: str | None = None
) -> "Tokenizer":
    """Read a Hugging Face tokenizer.json, from a path or its bytes.

    `library` is the URL of the JavaScript module that does the work. It defaults to the site's
    own copy in the playground and under `run`, and to jsDelivr's elsewhere.
    """
    check_is_browser()
    import js
    from pyodide.ffi import JsException

    content = file if isinstance(file, bytes) else Path(file).read_bytes()
    url = library or getattr(js, "pykernelsTokenizers", None) or _CDN_URL
    script = load_script(__name__, "library.js")
    try:
        module = await script.load(url)
    except JsException as error:
        raise OSError(
            f"load_tokenizer: {url} could not be imported ({error}); serve {LIBRARY_FILE} from "
            f"the npm package {LIBRARY}, and pass its URL as library="
        ) from None
    try:
        return Tokenizer(script.create(module, content.decode("utf-8-sig")))
    except (JsException, UnicodeDecodeError) as error:
        raise ValueError(
            f"load_tokenizer needs a tokenizer.json, but this file starts with {content[:24]!r} "
            f"and could not be read as one ({error})"
        ) from None


class Tokenizer:
    """What `load_tokenizer` gives. It never pads or truncates, whatever its file asks for."""

    def __init__(self, tokenizer: Any) -> None:
        self._tokenizer = tokenizer

    def encode(self, text: str, /, *, add_special_tokens: bool = True) -> list[int]:
        """The ids of a text. A special token that is spelled out in it becomes that token."""
        if not isinstance(text, str):
            raise TypeError(f"encode takes one str, not {type(text).__name__}")
        text.encode()  # raises for half a surrogate pair, which JavaScript would replace
        return list(self._tokenizer.encode(text, add_special_tokens=add_special_tokens).ids.to_py())

    def decode(self, ids: Iterable[SupportsIndex], /, *, skip_special_tokens: bool = True) -> str:
        """The text of some ids, which may be a list, a NumPy array or an Array."""
        numbers = [operator.index(n) for n in (ids.tolist() if hasattr(ids, "tolist") else ids)]
        for number in numbers:
            if self._tokenizer.id_to_token(number) is None:
                raise ValueError(f"decode: the vocabulary has no token with the id {number}")
        if not numbers:
            return ""
        return str(
            self._tokenizer.decode(to_javascript(numbers), skip_special_tokens=skip_special_tokens)
        )

    async def stream(
        self, ids: AsyncIterable[SupportsIndex], /, *, skip_special_tokens: bool = True
    ) -> AsyncIterator[str]:
        """Yield the text of ids as they arrive. A character of several tokens comes out whole."""
        # A token's text depends on the one before it, so the latest piece is decoded again.
        shown: list[SupportsIndex] = []
        waiting: list[SupportsIndex] = []
        piece = ""
        async for token in ids:
            waiting.append(token)
            before, after = (
                self.decode(part, skip_special_tokens=skip_special_tokens)
                for part in (shown, shown + waiting)
            )
            piece = after[len(before) :]
            if piece and not piece.endswith(_UNFINISHED):
                yield piece
                shown, waiting, piece = waiting, [], ""
        if piece:
            yield piece
