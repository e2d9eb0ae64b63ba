"""What a window has beside the picture: its text, the mouse that drags, and its loop."""

from .overlay import INK, Overlay
from .renderer import COLORS
from .scene import Scene

# The title, the status line, the legend and the help that frame the picture.


BACKGROUND = (20, 23, 31)
TOP, BOTTOM = 64, 30  # the heights of the two bars, in points
_BAR, _FAINT = (29, 33, 44), (150, 158, 176)

TOGGLES = {
    "1": ("show_contacts", "contacts"),
    "2": ("show_velocities", "velocities"),
    "3": ("show_joints", "joints"),
    "4": ("show_centers", "centres of mass"),
    "5": ("show_targets", "kinematic targets"),
}
_HELP = [
    ("P", "pause"),
    ("O", "one step"),
    ("M", "slow motion"),
    ("R", "restart"),
    ("[  ]", "previous and next scene"),
    ("drag", "move a body, or else pan"),
    ("wheel", "zoom"),
    ("F", "frame the scene again"),
    *((key, "show " + what) for key, (_, what) in TOGGLES.items()),
    ("H", "this help"),
    ("Esc", "quit"),
]


def bars(hud: Overlay, width: float, height: float, scene: Scene, status: str) -> None:
    hud.rectangle((0, height - TOP), (width, height), _BAR)
    hud.text((16, height - 20), scene.title, size=15, anchor="left", bold=True)
    hud.text((16, height - 46), scene.caption, _FAINT, 10.5, "left")
    hud.text((width - 16, height - 20), f"{scene.keys}    H: help".strip(), INK, 10, "right")
    hud.rectangle((0, 0), (width, BOTTOM), _BAR)
    hud.text((16, BOTTOM / 2), status, _FAINT, 10, "left")
    x = width
    for body_type, color in reversed(list(COLORS.items())) if width > 1000 else ():
        x -= 40 + 7 * len(body_type)
        hud.circles((x, BOTTOM / 2), 5, color)
        hud.text((x + 11, BOTTOM / 2), body_type, _FAINT, 10, "left")


def help_panel(hud: Overlay, width: float, height: float) -> None:
    x, half = width / 2, 12 * len(_HELP)
    hud.rectangle((x - 190, height / 2 - half - 16), (x + 190, height / 2 + half + 16), _BAR)
    for line, (key, meaning) in enumerate(_HELP):
        y = height / 2 + half - 12 - 24 * line
        hud.text((x - 90, y), key, anchor="right", bold=True)
        hud.text((x - 70, y), meaning, anchor="left")
