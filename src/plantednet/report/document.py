"""A page that needs no other file and no network, from its sections."""

import base64
import functools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import jinja2
from matplotlib.figure import Figure

from plantednet.experiments.outputs import Outputs
from plantednet.report.style import rendered, styled

_PIXELS_PER_INCH = 135  # A figure's 8 points are then about as large as the page's text.


@dataclass(frozen=True)
class Picture:
    name: str
    caption: str
    content: bytes
    media_type: str
    inches: float

    @property
    def address(self) -> str:
        return f"data:{self.media_type};base64,{base64.b64encode(self.content).decode()}"

    @property
    def width(self) -> int:
        return round(_PIXELS_PER_INCH * self.inches)


@dataclass
class Section:
    title: str
    text: str = ""
    table: list[dict[str, str]] = field(default_factory=list)
    figures: list[Picture] = field(default_factory=list)
    code: list[str] = field(default_factory=list)
    parts: list["Section"] = field(default_factory=list)
    """They follow under smaller headings. One that has nothing but text is left out."""
    note: str = ""
    """It follows the table."""
    most_open_rows: int | None = None
    """A longer table is folded."""


@dataclass
class Gallery:
    """Saves figures beside the page, and gives what the page needs to embed them."""

    outputs: Outputs

    def add(self, name: str, caption: str, draw: Callable[..., Figure], *arguments: Any) -> Picture:
        with styled():
            figure = draw(*arguments)
            files = rendered(figure, ["svg", "pdf"])
        for suffix, content in files.items():
            self.outputs.write(f"figures/{name}.{suffix}", content)
        return Picture(name, caption, files["svg"], "image/svg+xml", figure.get_figwidth())


@functools.cache
def _templates() -> jinja2.Environment:
    loader = jinja2.PackageLoader("plantednet.report", ".")
    return jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)


def filled(template: str, title: str, summary: str, sections: list[Section]) -> str:
    return (
        _templates().get_template(template).render(title=title, summary=summary, sections=sections)
    )


def write_page(outputs: Outputs, title: str, summary: str, sections: list[Section]) -> None:
    outputs.write("report.html", filled("page.html", title, summary, sections).encode())
