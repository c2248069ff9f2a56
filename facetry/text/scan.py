"""The compiled scan that turns UTF-8 bytes into numbered words."""

import unicodedata
from functools import cache

import numpy as np

from facetry.text.parallel import kernel

BREAK = 0
"""The token between sentences, so that no pair of words spans two. Its spelling is empty."""

_OTHER, _LETTER, _MARK, _JOINER, _STOP, _SYMBOL = range(6)
_FNV_OFFSET = np.uint64(0xCBF29CE484222325)
_FNV_PRIME = np.uint64(0x100000001B3)
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_TABLE_END = 0x20000  # the planes above hold ideographs, then tags and private use
_IDEOGRAPHS_END = 0x40000
_LONGEST_MARKUP = 12


@cache
def character_kinds() -> np.ndarray:
    categories = np.array([unicodedata.category(chr(code))[0] for code in range(_TABLE_END)])
    kinds = np.full(_TABLE_END, _OTHER, np.uint8)
    kinds[(categories == "L") | (categories == "N")] = _LETTER
    kinds[categories == "M"] = _MARK
    kinds[0x1F300:0x1FB00] = kinds[0x2600:0x27C0] = _SYMBOL  # emoji say something alone
    kinds[0x1F3FB:0x1F400] = _OTHER  # their skin tones do not
    kinds[[ord(character) for character in "'’\u00ad\u200c\u200d"]] = _JOINER
    kinds[[ord(character) for character in ".!?;:。！？；؟।"]] = _STOP
    return kinds


@kernel
def _character(data: np.ndarray, at: int, kinds: np.ndarray) -> tuple[np.uint8, int]:
    """The kind and the width in bytes of the character that starts here."""
    first = np.int64(data[at])
    if first < 0x80:
        return kinds[first], 1
    width = 2 if first < 0xE0 else 3 if first < 0xF0 else 4
    code = first & (0x7F >> width)
    for step in range(1, width):
        code = code << 6 | data[at + step] & 0x3F
    if code < _TABLE_END:
        return kinds[code], width
    return np.uint8(_LETTER if code < _IDEOGRAPHS_END else _OTHER), width


@kernel
def _markup_end(data: np.ndarray, at: int, end: int) -> int:
    """Past a stray `<br />` or `&quot;` that starts here, else past its first character."""
    is_tag = data[at] == 60
    for ahead in range(at + 1, min(at + _LONGEST_MARKUP, end)):
        byte = data[ahead]
        if byte == (62 if is_tag else 59):
            return ahead + 1
        if is_tag:
            fits = byte == 47 or (byte == 32 and ahead + 1 < end and data[ahead + 1] == 47)
            fits = fits or (97 <= byte | 32 <= 122 and ahead - at < 4)
        else:
            fits = 97 <= byte <= 122 or 48 <= byte <= 57 or byte == 35
        if not fits:
            break
    return at + 1


@kernel
def scan(
    data: np.ndarray,
    offsets: np.ndarray,
    kinds: np.ndarray,
    slots: np.ndarray,
    tokens: np.ndarray,
    spellings: np.ndarray,
    word_ends: np.ndarray,
    rows: np.ndarray,
) -> int:
    """Number the words of each text, and return how many differ, or -1 if `slots` fills up.

    `slots` is a zeroed hash table of (hash, word) pairs. Each of `rows` receives a text's end in
    `tokens`, its number of words and a hash of its words.
    """
    mask = np.uint64(len(slots) - 1)
    n_words, n_tokens = 1, 0
    word_ends[:2] = 0
    for row in range(len(offsets) - 1):
        at, end = offsets[row], offsets[row + 1]
        length, fingerprint, in_sentence = 0, _FNV_OFFSET, False
        while at < end:
            start, byte = at, data[at]
            if byte == 32:
                at += 1
                continue
            kind, width = _character(data, at, kinds)
            if kind != _LETTER and kind != _SYMBOL:
                at = _markup_end(data, at, end) if byte == 60 or byte == 38 else at + width
                if kind == _STOP and in_sentence:
                    tokens[n_tokens] = BREAK
                    n_tokens += 1
                    in_sentence = False
                continue

            digest = _FNV_OFFSET
            while at < end:
                lower = data[np.uint64(at)] | 32
                if 97 <= lower <= 122:
                    digest = (digest ^ np.uint64(lower)) * _FNV_PRIME
                    at += 1
                    continue
                inner, width = _character(data, at, kinds)
                if inner == _JOINER and at + width < end:
                    inner = _character(data, at + width, kinds)[0]
                if inner != _LETTER and inner != _MARK and at > start:
                    break
                for step in range(width):
                    digest = (digest ^ np.uint64(data[at + step])) * _FNV_PRIME
                at += width
                if kind == _SYMBOL:
                    break

            slot = (digest * _GOLDEN >> np.uint64(32)) & mask
            while slots[slot, 0] != digest and slots[slot, 1] != 0:
                slot = (slot + np.uint64(1)) & mask
            if slots[slot, 1] == 0:
                if n_words + 1 == len(word_ends):
                    return -1
                slots[slot, 0], slots[slot, 1] = digest, n_words
                for step in range(at - start):
                    spellings[word_ends[n_words] + step] = data[start + step]
                word_ends[n_words + 1] = word_ends[n_words] + at - start
                n_words += 1
            tokens[n_tokens] = slots[slot, 1]
            n_tokens += 1
            length += 1
            in_sentence = True
            fingerprint = (fingerprint ^ digest) * _GOLDEN
            fingerprint ^= fingerprint >> np.uint64(29)
        rows[row, 0], rows[row, 1], rows[row, 2] = n_tokens, length, np.int64(fingerprint)
    return n_words
