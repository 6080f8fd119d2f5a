"""An edit as OpenTimelineIO. It has no notion of channels or links, so those are in DaVinci Resolve's metadata."""

from typing import Any

from opentimelineio import core, opentime, schema

from skimreel.export.edit import Clip, Edit
from skimreel.media.facts import Facts

RESOLVE = "Resolve_OTIO"


def frames(source: Facts, first: int, count: int) -> Any:
    return opentime.TimeRange(*(opentime.RationalTime(each, float(source.counting.rate)) for each in (first, count)))


def as_clip(clip: Clip, metadata: dict[str, Any]) -> Any:
    source = clip.source
    media = schema.ExternalReference(source.path.as_uri(), frames(source, source.first_frame, source.frames))
    timecode = {"start_timecode": source.counting.label(source.first_frame), "drop_frame": source.counting.drop}
    media.metadata["skimreel"] = timecode
    return schema.Clip(clip.name, media, frames(source, clip.first, clip.frames), {RESOLVE: metadata})


def parts_of(source: Facts) -> list[list[dict[str, int]]]:
    """The channels for each sound track: a stereo stream stays a pair, and other channels go one to a track."""
    streams = [
        [{"Source Channel ID": n, "Source Track ID": s} for n in range(count)]
        for s, count in enumerate(source.channels)
    ]
    return [part for stream in streams for part in ([stream] if len(stream) == 2 else [[each] for each in stream])]


def as_otio(edit: Edit) -> str:
    timeline = schema.Timeline(edit.name, global_start_time=opentime.RationalTime(0, float(edit.counting.rate)))
    pictures = schema.Track("V1", kind=schema.TrackKind.Video)
    for link, clip in enumerate(edit.clips, 1):
        pictures.append(shown := as_clip(clip, {"Link Group ID": link}))
        colour = schema.MarkerColor.GREEN if clip.match else schema.MarkerColor.BLUE
        shown.markers.append(schema.Marker(clip.note, frames(clip.source, clip.best, 1), colour))
    timeline.tracks.append(pictures)

    for number in range(max(len(parts_of(source)) for source in edit.sources)):
        stereo = any(len(part) == 2 for source in edit.sources for part in parts_of(source)[number : number + 1])
        layout = {RESOLVE: {"Audio Type": "Stereo" if stereo else "Mono"}}
        sound = schema.Track(f"A{number + 1}", kind=schema.TrackKind.Audio, metadata=layout)
        for link, clip in enumerate(edit.clips, 1):
            if number < len(parts := parts_of(clip.source)):
                sound.append(as_clip(clip, {"Link Group ID": link, "Channels": parts[number]}))
            else:
                sound.append(schema.Gap(source_range=frames(clip.source, 0, clip.frames)))
        timeline.tracks.append(sound)
    return str(core.serialize_json_to_string(timeline)) + "\n"
