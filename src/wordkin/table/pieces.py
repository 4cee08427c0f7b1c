"""A table's own tokenizer, run by the tokenizers library."""

from wordkin.errors import WordkinError


class Tokenizer:
    def __init__(self, description: str, name: str = "The table's tokenizer") -> None:
        """`description` is the text of a tokenizer.json."""
        import tokenizers

        try:
            self._tokenizer = tokenizers.Tokenizer.from_str(description)
        except Exception as error:  # the library raises nothing more exact
            raise WordkinError(
                f"{name} cannot be read ({error!s:.200}). Fetch it again, or upgrade tokenizers."
            ) from error
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self.unknown: str | None = getattr(self._tokenizer.model, "unk_token", None)

    def vocabulary(self) -> dict[str, int]:
        return dict(self._tokenizer.get_vocab())

    def pieces(self, text: str, after: str = "") -> list[str]:
        """The pieces of `text`, as they are when it follows the word `after`."""
        try:
            encoded = self._tokenizer.encode(f"{after} {text}" if after else text, add_special_tokens=False)
        except Exception as error:
            raise WordkinError(f"The table's tokenizer cannot split {text!r:.200}: {error}") from error
        ends = (end for _, end in encoded.offsets)
        return [piece for piece, end in zip(encoded.tokens, ends, strict=True) if not after or end > len(after)]

    def word_pieces(self, word: str) -> list[str]:
        """A word's pieces in running text, where many tokenizers join the space to the first one."""
        return self.pieces(word, after="a")

    def is_marked(self, piece: str) -> bool:
        """Whether a piece cannot be mistaken for a word, as with Ġdog, ##ing and [CLS]."""
        return not piece.isalnum() or not (self._text(piece) == piece or self.is_false_friend(piece))

    def is_false_friend(self, piece: str) -> bool:
        """A byte-level tokenizer spells the byte F1 as ñ, which has nothing to do with that letter."""
        return len(piece) == 1 and self._text(piece) == "\ufffd" != piece

    def _text(self, piece: str) -> str:
        number = self._tokenizer.token_to_id(piece)
        return "" if number is None else str(self._tokenizer.decode([number]))
