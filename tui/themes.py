"""The two themes. A plot's inks come from the same colours, so Textual's other themes work too."""

from textual.theme import Theme

DARK = Theme(
    "downwind-dark",
    primary="#4aa3e8",
    accent="#b78cf0",
    success="#5cc281",
    warning="#e8b04a",
    error="#f0645c",
    foreground="#dde4ec",
    background="#10151c",
    surface="#171e28",
    panel="#1d2734",
    variables={
        "text-error": "#ff7b72",
        "text-primary": "#6cb8f2",
        "footer-key-foreground": "#6cb8f2",
        "block-cursor-background": "#24507a",
        "block-cursor-foreground": "#ffffff",
    },
)
LIGHT = Theme(
    "downwind-light",
    primary="#1872c4",
    accent="#8a4fd0",
    success="#239455",
    warning="#d18500",
    error="#d92b2b",
    foreground="#1c2733",
    background="#fbfcfd",
    surface="#f1f4f7",
    panel="#e3eaf1",
    dark=False,
    variables={
        "text-error": "#c21f1f",
        "text-primary": "#1162ad",
        "footer-key-foreground": "#1162ad",
        "block-cursor-background": "#bcd9f5",
        "block-cursor-foreground": "#10151c",
    },
)
