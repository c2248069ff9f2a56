"""One spelling for each person."""

import re
from collections import defaultdict
from collections.abc import Iterable

_ADDRESS = re.compile(r"[^\s<>\[\]()\"',;:@][^\s<>\[\]()\",;:@]{0,99}@[\w-]+(?:\.[\w-]+)*")
_GROUP_NAME = re.compile(r"^[\w -]+:")
_BETWEEN_COMMAS = re.compile(r'(?:"[^"]*"|<[^<>]*>|\([^()]*\)|[^,;])+')
_BETWEEN_SEMICOLONS = re.compile(r"[^;]+")
_AROUND_NAME = re.compile(r"""<[^<>]*>|\[[^\[\]]*\]|["()]|(?<!\w)'|'(?!\w)""")
_NAME_WORD = re.compile(r"[^\W\d_]{2,}")


def person(written: str) -> str:
    """`Name <N@example.org>` is `n@example.org`. A value with no single address stays as it is."""
    addresses = {found.lower() for found in _ADDRESS.findall(written)} if "@" in written else ()
    return next(iter(addresses)) if len(addresses) == 1 else " ".join(written.split())


def mentions(header: str) -> list[tuple[str, str]]:
    """Each (name, address) in a From, To or Cc header. Either may be empty.

    `email.utils.getaddresses` drops or splits what Outlook writes: "Lee, Ann; Bo Chan".
    """
    header = _GROUP_NAME.sub("", header)
    entry = _BETWEEN_SEMICOLONS if ";" in header and "@" not in header else _BETWEEN_COMMAS
    found: list[tuple[str, str]] = []
    for written in entry.findall(header):
        addresses = _ADDRESS.findall(written)
        name = _AROUND_NAME.sub("", _ADDRESS.sub("", written)).strip(" ,")
        surname_before = found and not found[-1][1] and " " not in found[-1][0]
        if name and surname_before and '"' not in written and len(name.split()) <= 2:
            name = f"{found.pop()[0]}, {name}"
        if name or addresses:
            found.append((name, addresses[-1].lower() if addresses else ""))
    return found


def name_key(name: str) -> str:
    """The same for "Last, First", "first last" and "First M. Last"."""
    return " ".join(sorted(_NAME_WORD.findall(name.casefold()))) or name


class Directory:
    """Who is meant where a header gives a name and no address, as Outlook does for colleagues."""

    def __init__(self, mentions: Iterable[tuple[str, str]]) -> None:
        self._addresses: dict[str, set[str]] = defaultdict(set)
        self._spellings: dict[str, str] = {}
        for name, address in mentions:
            key = name_key(name)
            if address:
                self._addresses[key].add(address)
                self._addresses[name_key(address.partition("@")[0])].add(address)
            else:
                self._spellings[key] = min(name, self._spellings.get(key, name))

    def identify(self, name: str) -> str:
        """Two addresses under one name may be two people, so the name then stands for itself."""
        key = name_key(name)
        addresses = self._addresses.get(key, ())
        return next(iter(addresses)) if len(addresses) == 1 else self._spellings.get(key, name)
