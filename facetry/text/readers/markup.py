"""The words that a reader sees in HTML and Markdown."""

import re

from selectolax.lexbor import LexborHTMLParser

_UNSEEN = ["script", "style", "noscript", "template", "svg", "iframe"]
_BLOCKS = (
    "title,p,div,br,hr,li,dt,dd,tr,td,th,pre,blockquote,h1,h2,h3,h4,h5,h6,caption,option,"
    "section,article,header,footer,nav,aside,address,figcaption"
)
# How Gmail, Apple Mail, Thunderbird and Yahoo mark the message that is being answered.
_QUOTED = "blockquote,.gmail_quote,.moz-cite-prefix,.yahoo_quoted"
_FRONT_MATTER = re.compile(r"\A---\r?\n\w[\w-]*:.*?^---\s*$", re.DOTALL | re.MULTILINE)
_LINK = re.compile(r"!?\[([^\[\]]*)\]\([^()]*\)")
_MARKS = re.compile(r"^ {0,3}(?:#{1,6} +|```.*|\[[^\[\]\n]+\]: +\S+.*)|\*\*", re.MULTILINE)


def html_text(html: str, without_quotes: bool = False) -> str:
    page = LexborHTMLParser(html)
    page.strip_tags(_UNSEEN)
    if without_quotes:
        # Innermost first, so that no node is touched after its parent has gone.
        for node in reversed(page.css(_QUOTED)):
            node.decompose()
    for node in page.css(_BLOCKS):
        node.insert_before("\n")
        node.insert_after("\n")
    lines = page.root.text().splitlines() if page.root else []
    return "\n".join(filter(None, (" ".join(line.split()) for line in lines)))


def markdown_text(markdown: str) -> str:
    return _MARKS.sub("", _LINK.sub(r"\1", _FRONT_MATTER.sub("", markdown))).strip()
