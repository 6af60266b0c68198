"""Python 2's `str` held bytes. Here it is a `str` with one character, 0 to 255, for each byte."""

import codecs
from collections.abc import Callable
from typing import Any

BINARY_CODECS = ("base64", "bz2", "hex", "quopri", "uu", "zlib")


def _as_old_bytes(value: Any) -> Any:
    return value.encode("latin-1") if isinstance(value, str) else value


def _as_old_text(value: Any) -> Any:
    if isinstance(value, bytes):
        return value.decode("latin-1")
    if type(value) is tuple:
        return tuple(map(_as_old_text, value))
    is_stream = any(hasattr(value, name) for name in ("digest", "compress", "decompress"))
    return TextStream(value) if is_stream else value


def on_old_text(function: Callable[..., Any], names: int = 0) -> Callable[..., Any]:
    """A function of bytes as one of text. Its first `names` arguments are text already."""

    def call(*arguments: Any, **options: Any) -> Any:
        data = map(_as_old_bytes, arguments[names:])
        return _as_old_text(function(*arguments[:names], *data, **options))

    return call


class TextStream:
    """A hash or a compressor that takes and gives text."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        value = getattr(self._stream, name)
        return on_old_text(value) if callable(value) else _as_old_text(value)

    def __deepcopy__(self, memo: Any) -> "TextStream":
        return TextStream(self._stream.copy())


def old_encode(text: str, encoding: str = "ascii", errors: str = "strict") -> str:
    if encoding.replace("-", "_") == "string_escape":
        encoding = "unicode_escape"
    binary = codecs.lookup(encoding).name in BINARY_CODECS
    return _as_old_text(codecs.encode(_as_old_bytes(text) if binary else text, encoding, errors))


def old_decode(text: str, encoding: str = "ascii", errors: str = "strict") -> str:
    if encoding.replace("-", "_") == "string_escape":
        encoding = "unicode_escape"
    data: Any = text if codecs.lookup(encoding).name == "rot-13" else _as_old_bytes(text)
    return _as_old_text(codecs.decode(data, encoding, errors))


def old_maketrans(old: str, new: str) -> str:
    return _as_old_text(bytes.maketrans(_as_old_bytes(old), _as_old_bytes(new)))


def old_translate(text: str, table: Any, deletions: str = "") -> str:
    if deletions:
        text = text.translate(dict.fromkeys(map(ord, deletions)))
    return text if table is None else text.translate(table)


def old_bytearray(source: Any = 0, *encoding: str) -> bytearray:
    return bytearray(source, *encoding) if encoding else bytearray(_as_old_bytes(source))
