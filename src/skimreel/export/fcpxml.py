"""An edit as FCPXML 1.8, which old and new editors read. OpenTimelineIO's writer is not used: it calls ffprobe."""

from fractions import Fraction
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from skimreel.base.text import printable
from skimreel.base.timecodes import Counting
from skimreel.export.edit import Edit


def time(frames: int, counting: Counting) -> str:
    return f"{frames * counting.rate.denominator}/{counting.rate.numerator}s"


def mode(counting: Counting) -> str:
    return "DF" if counting.drop else "NDF"


def as_fcpxml(edit: Edit) -> str:
    root = Element("fcpxml", version="1.8")
    resources, formats = SubElement(root, "resources"), dict[tuple[Fraction, tuple[int, int]], str]()

    def resource(kind: str, **attributes: str) -> Element:
        return SubElement(resources, kind, {"id": f"r{len(resources) + 1}"} | attributes)

    def format_of(counting: Counting, size: tuple[int, int]) -> str:
        if (key := (counting.rate, size)) not in formats:
            made = resource("format", frameDuration=time(1, counting), width=str(size[0]), height=str(size[1]))
            formats[key] = made.attrib["id"]
        return formats[key]

    event = SubElement(SubElement(root, "library"), "event", name=edit.name)
    sequence = SubElement(
        SubElement(event, "project", name=edit.name),
        "sequence",
        format=format_of(edit.counting, edit.size),
        duration=time(sum(clip.length for clip in edit.clips), edit.counting),
        tcStart="0s",
        tcFormat=mode(edit.counting),
    )
    assets = {}
    for source in edit.sources:
        assets[source.path] = asset = resource(
            "asset",
            format=format_of(source.counting, source.size),
            name=printable(source.path.stem),
            src=source.path.as_uri(),
            start=time(source.first_frame, source.counting),
            duration=time(source.frames, source.counting),
            hasVideo="1",
        )
        if source.channels:
            sound = {"audioSources": len(source.channels), "audioChannels": sum(source.channels)}
            asset.attrib |= {
                name: str(n) for name, n in (sound | {"hasAudio": 1, "audioRate": source.sample_rate}).items()
            }

    spine = SubElement(sequence, "spine")
    for clip in edit.clips:
        asset, counting = assets[clip.source.path], clip.source.counting
        # An asset-clip stands for the picture and every sound channel, linked.
        element = SubElement(
            spine,
            "asset-clip",
            ref=asset.attrib["id"],
            name=clip.name,
            offset=time(clip.offset, edit.counting),
            start=time(clip.first, counting),
            duration=time(clip.length, edit.counting),
            format=asset.attrib["format"],
            tcFormat=mode(counting),
        )
        if counting.rate != edit.counting.rate:
            SubElement(element, "conform-rate", scaleEnabled="0")  # or one of a near rate would change speed
        SubElement(element, "marker", start=time(clip.best, counting), duration=time(1, counting), value=clip.note)
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE fcpxml>\n{tostring(root, "unicode")}\n'
