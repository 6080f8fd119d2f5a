"""A summary as one HTML file to send to someone. It holds no paths, and loads and runs nothing."""

from base64 import b64encode
from collections.abc import Sequence
from html import escape

from skimreel.base.progress import Listener
from skimreel.base.text import printable
from skimreel.export.stills import COLOURS, heading, stills, whereabouts
from skimreel.media.jpeg import jpeg
from skimreel.moments import Footage, Moment, places

SIDE = 640
STYLE = """
:root { color-scheme: light dark; font: 15px/1.4 system-ui, sans-serif }
body { max-width: 76rem; margin: 2rem auto; padding: 0 1rem }
h1 { margin: 0; overflow-wrap: anywhere } p, small { color: GrayText; margin: .25rem 0 1rem }
nav { position: relative; height: 1.5rem; background: #8883; border-radius: 4px; overflow: hidden }
nav a { position: absolute; height: 100%; min-width: 3px; background: var(--colour) }
main { display: grid; grid-template-columns: repeat(auto-fill, minmax(16rem, 1fr)); gap: 1rem; margin-top: 1.5rem }
figure { margin: 0; break-inside: avoid; overflow-wrap: anywhere } figure:target { outline: 3px solid var(--colour) }
img { display: block; width: 100%; aspect-ratio: 16/9; object-fit: contain; background: #111 }
figcaption { border-top: 4px solid var(--colour); padding-top: .35rem } small { display: block; margin: 0 }
""" + "".join(f".{reason} {{ --colour: rgb{colour} }}\n" for reason, colour in COLOURS.items())


def as_storyboard(moments: Sequence[Moment], footage: Sequence[Footage], name: str, listener: Listener) -> str:
    marks, figures = [], []
    parts = zip(moments, stills(moments, SIDE, listener), places(moments, footage), strict=True)
    for number, (moment, picture, (left, right)) in enumerate(parts, 1):
        label, data = escape(printable(moment.label)), b64encode(jpeg(picture, 80)).decode()
        place = f"left: {left:.3%}; width: {right - left:.3%}"
        marks.append(f'<a href="#m{number}" class="{moment.reason}" style="{place}" title="{number}. {label}"></a>')
        figures.append(
            f'<figure id="m{number}" class="{moment.reason}"><img alt="{label}" src="data:image/jpeg;base64,{data}">'
            f"<figcaption><b>{number}. {label}</b><small>{escape(whereabouts(moment))}</small></figcaption></figure>\n"
        )
    title = escape(printable(name))
    return f"""<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>{title}</title><style>{STYLE}</style>
<h1>{title}</h1><p>{heading(moments, footage)}</p>
<nav aria-label="Where the moments lie">{"".join(marks)}</nav>
<main>{"".join(figures)}</main></html>
"""
