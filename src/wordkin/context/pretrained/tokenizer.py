"""A tokenizer.json as the encoder needs it: with offsets, and nothing cut or padded."""

from collections.abc import Sequence

import numpy as np
import tokenizers

from wordkin.context.encoding.pieces import Pieces
from wordkin.errors import WordkinError
from wordkin.text.decoding import utf8


class PretrainedTokenizer:
    def __init__(self, description: str, model: str, rows: int, lower_case: bool) -> None:
        self._model, self._rows = model, rows
        try:
            self._tokenizer = tokenizer = tokenizers.Tokenizer.from_str(description)
        except Exception as error:  # the library raises nothing more exact
            raise WordkinError(f"tokenizer.json of {model} cannot be read ({error!s:.200}). Fetch it again.") from error
        tokenizer.no_padding()
        tokenizer.no_truncation()
        if lower_case:
            steps = [tokenizers.normalizers.Lowercase(), *filter(None, [tokenizer.normalizer])]
            tokenizer.normalizer = tokenizers.normalizers.Sequence(steps)
        self.unknown: int | None = tokenizer.token_to_id(getattr(tokenizer.model, "unk_token", None) or "<unk>")
        added = tokenizer.encode("a").special_tokens_mask
        self._lead, self._trail = added.index(0), added[::-1].index(0)

    def split(self, texts: Sequence[str], prompt: str = "") -> list[Pieces]:
        for text in texts:
            if not isinstance(text, str):
                raise WordkinError(f"A text must be a string, and {text!r:.60} is not. Leave it out or convert it.")
            utf8(text)
        split = []
        for text, encoded in zip(texts, self._tokenizer.encode_batch([prompt + text for text in texts]), strict=True):
            offsets = np.array(encoded.offsets, np.int64).reshape(-1, 2) - len(prompt)
            ends = offsets[self._lead : len(offsets) - self._trail, 1]
            lead = self._lead + (int(np.count_nonzero(ends <= 0)) if prompt else 0)
            ids = np.array(encoded.ids, np.int64)
            if (highest := int(ids.max(initial=0))) >= self._rows:
                raise WordkinError(
                    f"{self._model} has no row for its token {self.name(highest)!r}. Check its tokenizer."
                )
            split.append(Pieces(text, ids, offsets.clip(0), lead, self._trail))
        return split

    def name(self, token: int) -> str:
        return str(self._tokenizer.id_to_token(token))
