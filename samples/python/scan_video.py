"""Says when each person is first and last seen in a video. Each photo's name, without its extension, is a person's."""

import argparse
from pathlib import Path

import l1face


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("video", type=Path)
    parser.add_argument("photos", type=Path, nargs="+")
    arguments = parser.parse_args()

    gallery = l1face.Gallery.in_memory(l1face.Models(download=True))
    for photo in arguments.photos:
        gallery.enroll(photo.stem, photo)

    first: dict[str, float] = {}
    last: dict[str, float] = {}
    for frame in l1face.scan(arguments.video, gallery):
        for face in frame.faces:
            who = face.name or f"unknown {face.unknown}"
            first.setdefault(who, frame.time)
            last[who] = frame.time

    for who in first:
        print(f"{who}: from {first[who]:.1f} s to {last[who]:.1f} s")


if __name__ == "__main__":
    main()
