"""How often a search refuses what is absent and finds what is present."""

import csv
import tempfile
from itertools import chain

import inputs
from common import HERE, arguments, share

from skimreel import Library

options = arguments(__doc__)
concepts, _ = inputs.coco_labels(options.data)
absent = (HERE / "absent.txt").read_text().splitlines()[1:]
with tempfile.TemporaryDirectory() as scratch:
    library = Library(scratch)
    shows = []
    for video, photos in inputs.slide_shows(options.data, options.work):
        shows.append((refused := [], found := []))
        for concept in concepts:
            moments = library.search(concept, video)
            if not any(concept in photo for photo in photos):
                refused.append(not moments)
            elif max(photo.get(concept, 0) for photo in photos) >= 0.1:
                found.append(any(concept in photos[int(moment.at // inputs.SLIDE_SECONDS)] for moment in moments))
    for label, some in (("two", shows[options.half]), ("all four", shows)):
        refused, found = (list(chain(*outcomes)) for outcomes in zip(*some, strict=True))
        print(f"{label} slide shows, absent concepts refused: {share(refused)}")
        print(f"{label} slide shows, present concepts found:  {share(found)}")

    footage = options.data / "footage"
    refused = [not library.search(text, footage) for text in absent]
    print(f"all footage, absent things refused:   {share(refused[options.half])}")
    print(f"  with the other half of the queries: {share(refused)}")
    with (HERE / "present.csv").open() as table:
        found = [bool(library.search(row["query"], footage / row["video"])) for row in csv.DictReader(table)]
    print(f"each video, present things matched:   {share(found)}")
    print("each video, absent things refused:")
    for entry in sorted(library.videos(), key=lambda entry: entry.seconds):
        if entry.video.is_relative_to(footage.resolve()):
            refused = [not library.search(text, entry.video) for text in absent[options.half]]
            print(f"  {entry.video.name}, {entry.seconds:.0f} s: {share(refused)}")
