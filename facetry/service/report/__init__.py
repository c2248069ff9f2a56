"""One self-contained HTML page for an organization, to send to a colleague."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

REPORT_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'"

_templates = Environment(
    loader=PackageLoader("facetry.service", "report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters["count"] = "{:,.0f}".format
_templates.filters["percent"] = "{:.0%}".format


def render_report(organization: dict[str, Any], corpus: dict[str, Any]) -> str:
    """Both arguments are as the API returns them."""
    sizes = [cluster["size"] for cluster in organization["clusters"]]
    return _templates.get_template("report.html").render(
        organization=organization,
        corpus=corpus,
        total=max(sum(sizes), 1),
        largest=max([*sizes, 1]),
        policy=REPORT_POLICY,
    )
