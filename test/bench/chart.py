"""The README's bar chart, as SVG."""

from html import escape

from bench.suites.summary import Bar
from bench.table import Times

WIDTH = 760
MARGIN = 20
BAR_START = 235
LONGEST_BAR = 450
LINE = 24
INK, FAINT_INK, OURS, THEIRS = "#1f2328", "#59636e", "#0b62d6", "#b4bcc6"


def _text(x: float, y: float, text: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}"{style}>{escape(text)}</text>'


def _bar(y: int, bar: Bar, speed: float, length: float) -> list[str]:
    weight = ' font-weight="bold"' if bar.ours else ""
    return [
        _text(BAR_START - 10, y, bar.label, f' text-anchor="end"{weight}'),
        f'<rect x="{BAR_START}" y="{y - 13}" width="{length:.1f}" height="17"'
        f' fill="{OURS if bar.ours else THEIRS}"/>',
        _text(BAR_START + length + 6, y, f"{speed:,.0f}", weight),
    ]


def draw(panels: dict[str, list[Bar]], times: Times, caption: str) -> str:
    """Each panel has a scale of its own, from zero."""
    shapes, y = [], MARGIN + 12
    for title, bars in panels.items():
        shapes.append(_text(MARGIN, y, title, ' font-size="15" font-weight="bold"'))
        speeds = {bar: times.speed(bar.workload) for bar in bars}
        y += 4
        for bar in sorted(bars, key=speeds.__getitem__, reverse=True):
            y += LINE
            shapes += _bar(y, bar, speeds[bar], LONGEST_BAR * speeds[bar] / max(speeds.values()))
        y += LINE + 14
    shapes.append(_text(MARGIN, y - 6, caption, f' font-size="11" fill="{FAINT_INK}"'))
    height = y + 10
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}"'
        f' viewBox="0 0 {WIDTH} {height}" font-family="Helvetica, Arial, sans-serif"'
        f' font-size="13" fill="{INK}" role="img">',
        "<title>The speed of LEA and of other ciphers</title>",
        f'<rect width="{WIDTH}" height="{height}" rx="6" fill="#fff"/>',
        *shapes,
        "</svg>",
    ]
    return "\n".join(lines) + "\n"
