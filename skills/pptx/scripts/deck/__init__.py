"""Makes and edits PowerPoint files. What it is not asked to change, it leaves as it was."""

from .chart import Chart
from .content import Picture, Table
from .markup import Box
from .presentation import Deck
from .slide import Slide

__all__ = ["Box", "Chart", "Deck", "Picture", "Slide", "Table"]
