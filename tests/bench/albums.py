"""What judge.py leaves out about albums: stills, doubtful matches, and children apart from adults."""

import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import l1face
from judging import Figures
from scan_runs import MODELS

ROUNDS = 4
OLDEST_CHILD = 12
YOUNGEST_ADULT = 18

warnings.simplefilter("ignore", l1face.InputWarning)  # Enrolling relatives brings many.


@contextmanager
def _scanned(folder: Path, models: l1face.Models) -> Iterator[Path]:
    with TemporaryDirectory() as scratch:
        l1face.Archive(index := Path(scratch, "album.l1x"), l1face.Gallery.in_memory(models)).add(folder)
        yield index


def _gallery_of(portraits: list[Path], models: l1face.Models) -> l1face.Gallery:
    gallery = l1face.Gallery.in_memory(models)
    for photo in portraits:
        with suppress(ValueError):  # A poor photo is refused, and its person then counts as missed.
            gallery.enroll(photo.parent.name, photo)
    return gallery


def _rows(index: Path, gallery: l1face.Gallery, portraits: list[Path]) -> list[l1face.Appearance]:
    return [row for row in l1face.Archive(index, gallery).appearances() if Path(row.file) not in portraits]


def families(folder: Path, pack: Path) -> Figures:
    """On the rounds of `album`. The unseen families are those that the built-in whitenings were not made from."""
    models, people = l1face.Models(pack, MODELS), sorted(folder.iterdir())
    names = sorted({person.name[:5] for person in people})
    count: Counter[str] = Counter()
    with _scanned(folder, models) as index:
        for turn in range(ROUNDS):
            chosen = [p for p in people if p.name[:5] in names[turn::ROUNDS] and len(list(p.iterdir())) >= 3][::2]
            portraits = [min(person.iterdir()) for person in chosen]
            gallery = _gallery_of(portraits, models)
            recognizer, rows = l1face.Recognizer(gallery), _rows(index, gallery, portraits)
            photos = set(folder.glob("*/*.jpg")) - set(portraits)
            given = {
                "still": {(photo, face.name) for photo in photos for face in recognizer.identify(photo)},
                "sure": {(Path(row.file), row.name) for row in rows},
                "maybe": {(Path(row.file), row.maybe) for row in rows},
            }
            own = sum(photo.parent in chosen for photo in photos)
            count.update({"own": own, "others": len(photos) - own, "unseen own": own * (turn % 2)})
            for kind, pairs in (given | {"unseen": given["sure"] if turn % 2 else set()}).items():
                count[kind] += sum(name is not None for _, name in pairs)
                count[f"{kind} right"] += sum(name == photo.parent.name for photo, name in pairs)
    return {
        "still_precision": count["still right"] / count["still"],
        "still_recall": count["still right"] / count["own"],
        "still_false_alarms": (count["still"] - count["still right"]) / count["others"],
        "maybe_precision": count["maybe right"] / count["maybe"],
        "recall_with_maybe": (count["sure right"] + count["maybe right"]) / count["own"],
        "unseen_precision": count["unseen right"] / count["unseen"],
        "unseen_recall": count["unseen right"] / count["unseen own"],
    }


def ages(folder: Path, pack: Path) -> Figures:
    """In each round, a quarter of the people are enrolled from their middle photo as a child, or else as an adult."""
    models, people = l1face.Models(pack, MODELS), sorted(folder.iterdir())
    spans = {"children": range(OLDEST_CHILD + 1), "adults": range(YOUNGEST_ADULT, 100)}
    figures = {}
    with _scanned(folder, models) as index:
        for kind, years in spans.items():
            albums = [[p for p in sorted(person.iterdir()) if int(p.stem[4:6]) in years] for person in people]
            count: Counter[str] = Counter()
            for turn in range(ROUNDS):
                chosen = [photos for photos in albums[turn::ROUNDS] if len(photos) >= 2]
                portraits = [photos[len(photos) // 2] for photos in chosen]
                count["own"] += sum(len(photos) - 1 for photos in chosen)
                for row in _rows(index, _gallery_of(portraits, models), portraits):
                    if row.name and int(Path(row.file).stem[4:6]) in years:
                        count.update(names=1, right=int(row.name == Path(row.file).parent.name))
            figures[f"{kind}_names"] = float(count["names"])
            figures[f"{kind}_precision"] = count["right"] / count["names"]
            figures[f"{kind}_recall"] = count["right"] / count["own"]
    return figures
