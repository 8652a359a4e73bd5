"""Draws host time per launch and compile time as an SVG bar chart."""

from html import escape
from statistics import median

from results import COMPILES, Results

LAUNCHERS = {
    "chevrons": ("<<<>>>", "#8c959f"),
    "peer": ("cuda::launch", "#bf8700"),
    "echelon": ("echelon", "#0969da"),
}
LAUNCH_ROWS = {
    "function": "Function",
    "functor": "Functor",
    "cluster": "Cluster",
    "shared": "100 KB shared",
}
COMPILE_ROWS = {"clang": "clang, import", "nvcc": "nvcc, include"}
BAR_HEIGHT = 14
BAR_WIDTH = 190

Groups = dict[str, dict[str, float]]


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(words)}</text>'


def panel(left: int, title: str, groups: Groups) -> list[str]:
    most = max((value for bars in groups.values() for value in bars.values()), default=1.0)
    parts = [text(left, 24, title, 'font-weight="bold"')]
    y = 40
    for label, bars in groups.items():
        parts.append(text(left, y + 11, label))
        for launcher, value in bars.items():
            name, colour = LAUNCHERS[launcher]
            width = BAR_WIDTH * value / most
            parts.append(
                f'<rect x="{left + 95}" y="{y}" width="{width:.1f}" height="{BAR_HEIGHT - 2}" '
                f'fill="{colour}"/>'
            )
            parts.append(text(left + 100 + width, y + 11, f"{value:.2f} {name}"))
            y += BAR_HEIGHT
        y += BAR_HEIGHT
    return parts


def draw(results: Results) -> str:
    def launch_bars(row: str) -> dict[str, float]:
        found = {key: results.ratios("nvcc", f"{row}/{key}", f"{row}/driver") for key in LAUNCHERS}
        return {launcher: median(ratios) for launcher, ratios in found.items() if ratios}

    def compile_bars(row: str) -> dict[str, float]:
        found = {key: results.seconds(COMPILES, f"{row}.{key}_1") for key in LAUNCHERS}
        return {launcher: seconds for launcher, seconds in found.items() if seconds}

    launches = {label: launch_bars(row) for row, label in LAUNCH_ROWS.items()}
    compiles = {label: compile_bars(row) for row, label in COMPILE_ROWS.items()}
    return "\n".join(
        [
            (
                '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 840 265" '
                'font-family="sans-serif" font-size="12">'
            ),
            '<rect width="840" height="265" fill="white"/>',
            *panel(12, "Host time per launch, over cuLaunchKernelEx", launches),
            *panel(432, "Seconds to compile a small kernel and its launch", compiles),
            "</svg>\n",
        ]
    )
