"""A status message that a notebook displays as a coloured box."""

import re
from dataclasses import dataclass
from html import escape
from typing import Literal

from course_utils import palette

Tone = Literal["success", "warning", "info"]
_TONE_COLORS = {"success": palette.GREEN, "warning": palette.ORANGE, "info": palette.BLUE}


@dataclass(frozen=True, repr=False)
class Notice:
    """A heading and a message. Both are plain text, in which backticks mark code."""

    tone: Tone
    heading: str
    message: str

    def __repr__(self) -> str:
        return f"{self.heading} {self.message}"

    @property
    def html(self) -> str:
        """The heading and the message as inline HTML, without the box."""
        text = f"<strong>{escape(self.heading)}</strong> {escape(self.message)}"
        return re.sub("`([^`]+)`", r"<code>\1</code>", text)

    def _repr_html_(self) -> str:
        color = _TONE_COLORS[self.tone]
        # A translucent background suits light and dark themes alike.
        style = f"border-left: 5px solid {color}; background: {color}22; padding: 0.6em 1em"
        return f'<div role="status" style="{style}">{self.html}</div>'
