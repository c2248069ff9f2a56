"""What the sender of a message wrote, without the messages that it quotes."""

import re

_PREFIXES = re.compile(
    r"(?:\s*(?:re|aw|sv|antw|res|fwd?|wg|tr|rv|回复|答复|转发)(?:\[\d+\])?\s*[:：])+", re.IGNORECASE
)
_FORWARD = re.compile(r"\s*(?:fwd?|wg|tr|rv|转发)\s*[:：]", re.IGNORECASE)
# Outlook marks no quoted line. It copies the headers of the earlier message above its text.
_COPIED_HEADERS = re.compile(
    r"^[ \t*]*(?:From|Von|De|Van|Da|Från|Fra|Od|От|发件人|差出人) ?[:：].*\n"
    r"(?:[ \t*]*\w[\w -]{0,14}[:：].*(?:\n|\Z)){2,}",
    re.MULTILINE,
)
_RULE = re.compile(
    r"^ *(?:-{2,} ?(?P<original>Original Message) ?-{2,}|-{4,} ?\w[\w ]{1,40}-{4,}|_{20,}"
    r"|Begin forwarded message:) *$",
    re.MULTILINE | re.IGNORECASE,
)
# "On 3 May 2024, Ann <ann@x.org> wrote:" has a date or an address in every language.
_ATTRIBUTION = re.compile(r"\d{4}|\d:\d\d|@|wr[oi]tes?:$")


def bare_subject(subject: str) -> str:
    """Without "Re:" and "Fwd:", which say nothing of what a message is about."""
    prefixes = _PREFIXES.match(subject)
    return subject[prefixes.end() if prefixes else 0 :].strip()


def is_forward(subject: str) -> bool:
    return _FORWARD.match(subject) is not None


def own_words(body: str, forwarded: bool) -> str:
    """A forwarded message is the point of its mail, so it stays, less its copied headers."""
    body = body.replace("\r\n", "\n")
    if forwarded:
        body = _COPIED_HEADERS.sub("", body, count=1)
    else:
        original = next((rule for rule in _RULE.finditer(body) if rule["original"]), None)
        body = body[: original.start()] if original else body
    if copied := _COPIED_HEADERS.search(body):
        body = body[: copied.start()]
    kept: list[str] = []
    in_quote = False
    for line in _RULE.sub("", body).split("\n"):
        was_in_quote, in_quote = in_quote, line.lstrip().startswith(">")
        if not in_quote:
            kept.append(line)
        elif not was_in_quote:
            _drop_attribution(kept)
    _drop_attribution(kept)
    return "\n".join(kept).strip()


def _drop_attribution(lines: list[str]) -> None:
    while lines and not lines[-1].strip():
        lines.pop()
    if not lines or not lines[-1].rstrip().endswith((":", "：")):
        return
    if _ATTRIBUTION.search(lines[-1].rstrip()):
        last = lines.pop()
        # Mail programs wrap a long attribution, which leaves its date on the line before.
        if lines and not re.search(r"\d{4}", last) and re.search(r"\d{4}.{0,40}\d:\d\d", lines[-1]):
            lines.pop()
