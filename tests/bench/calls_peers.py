"""Times the program's verbs, the server's routes and the library's calls at three sizes, each beside a floor.

The last size is ten times the one before, so a growth above 10 is faster than the input's. A floor is the least that
another tool takes for the same bytes. The matcher, the tracker, cameras and videos have benchmarks of their own.
"""

import argparse
import os
import shutil
import sqlite3
import tempfile
import time
import warnings
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import cv2
import l1face
import lfw
import numpy as np
from galleries import unit
from scale_peers import PHOTOS
from scan_runs import BINARY, CACHE, MODELS, PACK, output_of
from serve_peers import Client, serving, view_paths
from shared_data import SHARED, exit_without
from synthetic_archive import make_archive
from tables import print_table

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

TEMPLATES_A_PERSON = 3
TEMPLATES_A_CROP = 10
TRACKS_A_CLIP = 6
QUICK = 0.1  # A question that takes fewer seconds is asked three times, and the least counts.


class Sheet:
    """The times of one part. `floor` names the floors that the next calls are held against, which add up."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.floor: Sequence[str] = ()
        self.floors: dict[str, float] = {}
        self.calls: dict[str, tuple[float, Sequence[str]]] = {}
        self.add_floor("start", output_of, BINARY, "--version")
        self.add_floor("commit", commit, folder / "bare.db")

    def add_floor(self, name: str, call: Callable[..., object], *arguments: object) -> None:
        self.ask(name, call, *arguments)
        self.floors[name] = self.calls.pop(name)[0]

    def once(
        self, title: str, call: Callable[Arguments, Result], /, *arguments: Arguments.args, **named: Arguments.kwargs
    ) -> Result:
        start = time.perf_counter()
        result = call(*arguments, **named)
        seconds = time.perf_counter() - start
        self.calls[title] = min(seconds, self.calls.get(title, (seconds,))[0]), self.floor
        return result

    def ask(
        self, title: str, call: Callable[Arguments, Result], /, *arguments: Arguments.args, **named: Arguments.kwargs
    ) -> Result:
        result = self.once(title, call, *arguments, **named)
        for _ in range(2 if self.calls[title][0] < QUICK else 0):
            self.once(title, call, *arguments, **named)
        return result

    def verb(self, title: str, *arguments: object) -> None:
        """The title's words, up to a comma, begin the command."""
        options = ("--gallery", self.folder / "gallery.db", "--pack", PACK, "--models", MODELS)
        words, comma, remark = title.partition(",")
        title = f"`l1face {words}`{comma}{remark}"
        self.once(
            title, partial(output_of, tolerated=int(words == "enroll")), BINARY, *words.split(), *arguments, *options
        )
        self.calls[title] = self.calls[title][0], ("start", *self.floor)

    def route(self, client: Client, title: str, body: object = None, **parts: object) -> Any:
        """The title is the request, with `parts` in its braces."""
        method, path = title.format(**parts).split()
        return (self.ask if method == "GET" else self.once)(f"`{title}`", client.call, method, path, body)


def commit(file: Path) -> None:
    with closing(sqlite3.connect(file, isolation_level=None)) as database:
        database.execute("PRAGMA synchronous = EXTRA")
        database.execute(f"PRAGMA user_version = {time.monotonic_ns() % 2**31}")


def query(file: Path, sql: str) -> None:
    with closing(sqlite3.connect(file)) as database:
        database.execute(sql).fetchall()


def copy(file: Path) -> None:
    output_of("dd", f"if={file}", f"of={file}.copy", "bs=1M", "conv=fsync")
    os.remove(f"{file}.copy")


def fill_gallery(sheet: Sheet, gallery: l1face.Gallery, templates: int) -> None:
    """Some of its templates get the crop of a real one."""
    people = lfw.people()
    owners = np.arange(templates) // TEMPLATES_A_PERSON
    vectors = unit(people.strangers(templates, seed=1)[owners] + 0.65 * people.strangers(templates, seed=2))
    gallery.enroll("First", PHOTOS[0])
    sheet.once("`Gallery.add`, all", gallery.add, [f"Person {owner}" for owner in owners], vectors)
    with closing(sqlite3.connect(sheet.folder / "gallery.db")) as database, database:
        crops = "INSERT INTO crops SELECT id, landmarks, jpeg FROM templates, crops WHERE template = 1 AND id % ? = 0"
        database.execute(crops, (TEMPLATES_A_CROP,))


def gallery(sheet: Sheet, templates: int) -> None:
    folder, file, models = sheet.folder, sheet.folder / "gallery.db", l1face.Models(PACK, MODELS)
    sheet.floor = ["copy"]
    fill_gallery(sheet, l1face.Gallery(file, models), templates)
    sheet.add_floor("copy", copy, file)
    sheet.add_floor("vectors", query, file, "SELECT sum(length(+vector)) FROM templates")
    sheet.add_floor("names", query, file, "SELECT name FROM people")
    sheet.add_floor("row", query, file, "SELECT vector FROM templates WHERE person = 2")
    sheet.add_floor("embed", models.embed, PHOTOS[1])

    sheet.floor = ["vectors"]
    people = sheet.once("`Gallery()`", l1face.Gallery, file, models)
    _, rows = sheet.ask("`Gallery.vectors`", people.vectors)
    sheet.once("`Gallery.check`", people.check)
    sheet.floor = ["names"]
    sheet.ask("`Gallery.people`", people.people)
    sheet.verb("people list")
    sheet.floor = ["row"]
    sheet.ask("`Gallery.templates`", people.templates, "Person 7")
    sheet.verb("people show", "Person 7")
    sheet.verb("info")
    sheet.add_floor("product", lambda: (rows @ rows[5]).argmax())
    sheet.add_floor("products", lambda: (rows[:100] @ rows.T).argmax(axis=1))
    sheet.floors["all pairs"] = sheet.floors["products"] * templates / 100
    sheet.floor = ["product"]
    sheet.once("`Gallery.search`, the first", people.search, rows[5:6])
    sheet.ask("`Gallery.search`", people.search, rows[5:6])
    sheet.floor = ["products"]
    sheet.ask("`Gallery.search`, 100 rows", people.search, rows[:100])
    sheet.floor = ["all pairs"]
    sheet.once("`Gallery.find_doubts`", people.find_doubts)
    sheet.verb("people check")
    sheet.floor = ["embed"]
    sheet.ask("`Gallery.verify`", people.verify, "First", PHOTOS[0])
    recognizer = l1face.Recognizer(people)
    sheet.ask("`Recognizer.identify`", recognizer.identify, PHOTOS[0])
    sheet.floor = ["embed", "commit"]
    sheet.once("`Gallery.enroll`, the first", people.enroll, "Second", PHOTOS[1])
    sheet.once("`Gallery.enroll`", people.enroll, "Third", PHOTOS[2])
    sheet.floor = ["embed"]
    sheet.once("`Recognizer.identify`, after that", recognizer.identify, PHOTOS[2])
    sheet.floor = ["commit"]
    sheet.once("`Gallery.add`, one", people.add, "Fourth", -rows[5])
    sheet.once("`Gallery.rename`", people.rename, "Person 1", "Renamed")
    sheet.once("`Gallery.merge`", people.merge, "Person 2", "Person 3")
    sheet.verb("people rename", "Person 4", "Renamed too")
    sheet.verb("people merge", "Person 5", "Person 6")
    people.refresh()
    sheet.floor = ["copy"]
    sheet.once("`Gallery.remove_template`", people.remove_template, 40)
    sheet.once("`Gallery.forget`", people.forget, "Person 8")
    sheet.once("`Gallery.compact`", people.compact)
    sheet.verb("people remove-template", 50)
    sheet.verb("people forget", "Person 9", "--yes")
    sheet.verb("backup", folder / "backup")
    sheet.verb("people export", folder / "export.db")
    sheet.verb("people export, as vectors", folder / "rows.npy", "--names", folder / "names.txt")
    sheet.once("`Gallery.import_from`", l1face.GalleryFile(folder / "new.db").import_from, folder / "export.db")
    sheet.verb("people import, all known", folder / "export.db")
    sheet.floor = ["vectors", "embed"]
    sheet.verb("scan, one photo", PHOTOS[0])
    sheet.verb("enroll, one photo", "--name", "Fifth", PHOTOS[0])

    with serving(folder, "--gallery", file, "--index", folder / "index") as (client, _):
        client.seconds_until_ready()
        sheet.add_floor("request", client.call, "GET", "/health")
        sheet.floor = ["request"]
        for path in ("/v1/subjects", "/v1/subjects?q=son+12", "/api/v1/recognition/faces"):
            sheet.route(client, f"GET {path}")
        sheet.route(client, "POST /api/v1/recognition/embeddings/recognize", {"embeddings": rows[5:6].tolist()})
        sheet.floor = ["request", "names"]
        sheet.route(client, "GET /api/v1/recognition/subjects")
        sheet.floor = ["request", "commit"]
        person = client.call("GET", "/v1/subjects")["items"][0]["id"]
        sheet.route(client, "PUT /v1/subjects/{person}/hidden", {"hidden": True}, person=person)
        sheet.route(client, "PUT /v1/subjects/{person}/name", {"name": "Ada"}, person=person)
        sheet.route(client, "POST /api/v1/recognition/subjects", {"subject": "Sixth"})
        sheet.route(client, "POST /v1/templates?name=Seventh", PHOTOS[1].read_bytes())
        sheet.floor = ["request", "copy"]
        sheet.route(client, "DELETE /v1/templates/{id}", id=60)


def ask_archive(sheet: Sheet, videos: Path, index: Path, people: l1face.Gallery) -> None:
    folder, stored = sheet.folder, l1face.Archive(index, people)
    sheet.floor = ["vectors"]
    strangers = sheet.once("`Archive.strangers`, the first", stored.strangers)
    sheet.ask("`Archive.strangers`", stored.strangers)
    sheet.ask("`Archive.find`", stored.find, PHOTOS[0])
    sheet.ask("`Archive.suggestions`", stored.suggestions)
    sheet.once("`Archive.enroll`", stored.enroll, "Ada", strangers[0].unknown)
    sheet.once("`Archive.appearances`, after that", stored.appearances)
    sheet.ask("`Archive.appearances`", stored.appearances)
    sheet.ask("`Archive.appearances`, a page", stored.appearances, limit=100)
    rows = sheet.ask("`Archive.appearances`, one person", stored.appearances, "Ada")
    sheet.ask("`Archive.summary`", stored.summary)
    sheet.ask("`Archive.write_csv`", stored.write_csv, folder / "rows.csv")
    sheet.ask("`Archive.write_json_lines`", stored.write_json_lines, folder / "frames.jsonl")
    sheet.ask("`Archive.write_report`", stored.write_report, folder / "report.html")
    sheet.ask("`Archive.write_edl`, one person", stored.write_edl, folder / "cuts.edl", person="Ada")
    sheet.ask("`Archive.count_to_forget`", stored.count_to_forget, "Ada")
    sheet.verb("scan --index", index)
    sheet.verb("scan --index, one person", index, "--person", "Ada")
    sheet.verb("find", PHOTOS[0], "--index", index)
    sheet.floor = ["walk"]
    sheet.ask("`Archive.add`, nothing new", stored.add, videos)
    sheet.floor = ["row"]
    sheet.ask("`Archive.prune`, nothing gone", stored.prune)
    sheet.ask("`Archive.appearances`, one file", stored.appearances, files=rows[0].file)
    sheet.ask("`Archive.write_subtitles`", stored.write_subtitles, folder / "names.vtt", rows[0].file)
    sheet.ask("`Archive.picture`", stored.picture, 50)
    sheet.floor = ["commit"]
    sheet.once("`Archive.reject`", stored.reject, rows[0])
    sheet.once("`Archive.confirm`", stored.confirm, rows[1])
    sheet.once("`Archive.merge`", stored.merge, strangers[-1].unknown, strangers[-2].unknown)
    sheet.verb("people reject", "Ada", rows[-1].file, "--index", index)
    sheet.floor = ["row"]
    sheet.once("`Archive.appearances`, one file after that", stored.appearances, files=rows[0].file)
    sheet.floor = ["vectors", "embed"]
    sheet.verb("scan, one more photo", PHOTOS[1], "--index", index)


def change_collection(sheet: Sheet, index: Path, people: l1face.Gallery) -> None:
    def opened() -> l1face.Collection:
        made = l1face.Collection(index, people)
        made.profiles()
        return made

    def change(title: str, call: Callable[..., l1face.Change], *arguments: object) -> l1face.Change:
        collection.profiles()  # Waits for the work that the last change has left.
        return sheet.once(f"`Collection.{call.__name__}`{title}", call, *arguments)

    sheet.floor = ["vectors"]
    collection = sheet.once("`Collection()`, which first reads each file's date", opened)
    first, second, third, fourth = collection.profiles("strangers", limit=4)
    sheet.ask("`Collection.profiles`, all strangers", collection.profiles, "strangers")
    sheet.ask("`Collection.questions`", collection.questions)
    faces = sheet.ask("`Collection.faces`, one person", collection.faces, "Ada")
    sheet.floor = ["commit"]
    change("", collection.name, first, "Bob")
    change("", collection.merge, second, third)
    change("", collection.hide, fourth)
    change("", collection.set_cover, faces[-1])
    change(", one face", collection.reject, faces[0])
    sheet.floor = ["vectors", "commit"]
    for share, some in ((", a tenth of a person", faces[1::10]), (", a whole person", faces[1:-1])):
        change(share, collection.undo, change(share, collection.reject, some))
    change(", a whole person", collection.move, faces[1:-1], "Bob")
    change(", a whole stranger", collection.dismiss, collection.faces(third))
    sheet.floor = ["copy"]
    change("", collection.forget, fourth)


def serve_archive(sheet: Sheet, index: Path) -> None:
    with serving(sheet.folder, "--gallery", sheet.folder / "gallery.db", "--index", index) as (client, _):
        client.seconds_until_ready()
        sheet.add_floor("request", client.call, "GET", "/health")
        sheet.floor = ["request"]
        person, stranger = (client.call("GET", f"/v1/subjects?kind={it}")["items"][0] for it in ("people", "strangers"))
        file = client.call("GET", "/v1/search")["items"][0]
        parts = {"person": person["id"], "stranger": stranger["id"], "file": file["id"], "face": 50}
        for path in (
            *view_paths("{person}", "{stranger}").values(),
            *(
                f"/v1/{it}"
                for it in ("status", "faces/new", "doubts", "tags", "followed", "places", "faces/{face}/picture")
            ),
            *(f"/v1/subjects/{it}" for it in ("{person}", "{stranger}/likeliest", "{person}/traces")),
            *(f"/v1/files/{{file}}{it}" for it in ("", "/boxes", "/tags", "/content")),
        ):
            sheet.route(client, f"GET {path}", **parts)
        sheet.floor = ["request", "embed"]
        sheet.route(client, "POST /v1/search", PHOTOS[0].read_bytes())


def archive(sheet: Sheet, tracks: int) -> None:
    videos, index = make_archive(sheet.folder, tracks, PHOTOS[0], TRACKS_A_CLIP)
    people = l1face.Gallery(sheet.folder / "gallery.db", l1face.Models(PACK, MODELS))
    sheet.add_floor("copy", copy, index)
    sheet.add_floor("vectors", query, index, "SELECT sum(length(+vector)) FROM tracks")
    sheet.add_floor("row", query, index, "SELECT vector FROM tracks WHERE scan = 2")
    sheet.add_floor("walk", output_of, "find", videos, "-size", "+1G")
    sheet.add_floor("embed", people.models.embed, PHOTOS[0])
    ask_archive(sheet, videos, index, people)
    serve_archive(sheet, index)
    change_collection(sheet, index, people)
    sheet.floor = ["copy"]
    sheet.verb("backup", sheet.folder / "backup")
    sheet.verb("people forget", "Bob", "--yes")
    sheet.floor = ["row"]
    sheet.verb("index erasures", "--index", index)
    for video in sorted(videos.iterdir())[::10]:
        video.unlink()
    sheet.floor = ["walk", "vectors"]
    sheet.verb("scan, a tenth gone", videos, "--index", index)
    sheet.floor = ["copy"]
    sheet.verb("index prune, a tenth gone", "--index", index)


def history(sheet: Sheet, visits: int) -> None:
    """Copies of one visit get the vectors of strangers, who each come five times."""
    file, options = sheet.folder / "visits.db", ("--gallery", sheet.folder / "gallery.db")
    output_of(Path(BINARY).with_name("soak"), MODELS, 1000, file, *PHOTOS, tolerated=1)
    people = lfw.people()
    numbers = 100 + np.arange(visits) % (visits // 5)
    vectors = unit(people.strangers(100 + visits, seed=1)[numbers] + 0.65 * people.strangers(visits, seed=2))
    with closing(sqlite3.connect(file)) as database, database:
        database.row_factory = sqlite3.Row
        seed = {it: dict(database.execute(f"SELECT * FROM {it}").fetchone()) for it in ("visits", "details")}
        for place, (number, vector) in enumerate(zip(numbers.tolist(), vectors, strict=True)):
            visit, moment = 100 + place, int(time.time() - 10 * place) * 1000
            seed["visits"] |= {"id": visit, "stranger": number, "person": 0}
            seed["details"] |= {"visit": visit, "arrived": moment, "seen": moment, "vector": vector.tobytes()}
            for table, row in seed.items():
                database.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", list(row.values()))
        database.execute("UPDATE about SET last_visit = ?1, last_stranger = ?1", (100 + visits,))
    sheet.add_floor("copy", copy, file)
    sheet.add_floor("vectors", query, file, "SELECT sum(length(+vector)) FROM details")

    start = time.perf_counter()
    with serving(sheet.folder, *options, "--history", file) as (client, _):
        client.call("GET", "/v1/visits")
        sheet.calls["`l1face serve`, until it lists visits"] = time.perf_counter() - start, ("start", "vectors")
        sheet.add_floor("request", client.call, "GET", "/health")
        sheet.floor = ["request"]
        for path in ("ors", "s", "s?kind=strangers", "s/100", "s/100/picture", "s/100/likeliest"):
            sheet.route(client, f"GET /v1/visit{path}")
        sheet.floor = ["request", "commit"]
        sheet.route(client, "PUT /v1/visits/100/name", {"name": "Ada"})
        sheet.route(client, "PUT /v1/visitors/101/name", {"name": "Bob"})
        sheet.route(client, "POST /v1/visits/100/reject", {})
        sheet.route(client, "POST /v1/visits/102/dismiss", {})
        sheet.route(client, "DELETE /v1/visits/103")
    sheet.floor = ["copy"]
    sheet.verb("people forget", "Bob", "--yes")


def photos(sheet: Sheet, count: int) -> None:
    folder, models = sheet.folder / "people", l1face.Models(PACK, MODELS)
    for photo in sorted((SHARED / "data/cfp").glob("*/*.jpg"), key=lambda it: (it.name, it))[:count]:
        (folder / photo.parent.name).mkdir(parents=True, exist_ok=True)
        shutil.copy(photo, folder / photo.parent.name)
    files, index = sorted(folder.glob("*/*")), sheet.folder / "index"
    pictures = [l1face.read_photo(file) for file in files]
    crops = np.zeros((count, models.crop_size, models.crop_size, 3), np.uint8)
    sheet.add_floor("decode", lambda: [cv2.imread(str(file)) for file in files])
    sheet.add_floor("embedder", models.embed_aligned, crops)
    sheet.add_floor("read", output_of, "sha256sum", *files)
    sheet.add_floor("weights", output_of, "openssl", "sha256", *MODELS.glob("face_*.onnx"))
    sheet.add_floor("copy", lambda: shutil.copytree(folder, tempfile.mkdtemp(dir=sheet.folder), dirs_exist_ok=True))
    sheet.floor = ["weights"]
    sheet.ask("`Models()`", l1face.Models, PACK, MODELS)
    sheet.verb("models")
    sheet.verb("compare", *PHOTOS[:2])
    sheet.floor = ["decode"]
    sheet.ask("`read_photo`", lambda: [l1face.read_photo(file) for file in files])
    sheet.floor = ["decode", "embedder"]
    sheet.ask("`Models.detect`", lambda: [models.detect(picture) for picture in pictures])
    sheet.ask("`Models.embed_photos`", models.embed_photos, files)
    sheet.verb("detect", *files)
    sheet.verb("embed", folder, "--out", sheet.folder / "rows.npy")
    sheet.verb("enroll", folder)
    sheet.verb("scan", folder, "--index", index)
    sheet.floor = ["read"]
    sheet.verb("enroll, nothing new", folder)
    sheet.verb("scan, nothing new", folder, "--index", index)
    moved = folder.rename(sheet.folder / "moved")
    sheet.verb("scan, after a move", moved, "--index", index)
    sheet.verb("scan, with a report", moved, "--index", index, "--report", sheet.folder / "report.html")
    sheet.floor = ["copy"]
    sheet.verb("scan, with copies", moved, "--index", index, "--copy-to", sheet.folder / "copies")
    sheet.verb("scan, with sidecars", moved, "--index", index, "--xmp")
    sheet.floor = ["embedder"]
    other = l1face.Models(MODELS / "sface_floats.json", MODELS, precision="int8")
    sheet.once("`migrate`", l1face.migrate, sheet.folder / "gallery.db", other)


PARTS: dict[Callable[[Sheet, int], None], tuple[str, int, int]] = {
    gallery: ("templates", 100, 20_000),
    archive: ("tracks", 1_200, 24_000),
    history: ("visits", 100, 3_000),
    photos: ("photos", 10, 100),
}


def report(part: Callable[[Sheet, int], None]) -> None:
    noun, small, large = PARTS[part]
    sizes = (small, large, 10 * large)
    times = defaultdict(list)
    for size in sizes:
        with tempfile.TemporaryDirectory(dir=CACHE) as folder:
            part(sheet := Sheet(Path(folder)), size)
        for title, (seconds, _) in sheet.calls.items():
            times[title].append(seconds)
    rows = []
    for title, (seconds, names) in sheet.calls.items():
        floor = sum(sheet.floors[name] for name in names)
        numbers = [*(1000 * it for it in times[title]), seconds / times[title][1], 1000 * floor, seconds / floor]
        rows.append([title, *(f"{it:,.0f}" if it >= 10 else f"{it:.2g}" for it in numbers), " + ".join(names)])
    header = ["call", *(f"{size:,}" for size in sizes), "growth", "floor", "times the floor", "which floor"]
    print_table(f"Milliseconds, by the number of {noun}", header, rows)


def main() -> None:
    parts = {part.__name__: part for part in PARTS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts), help="the parts to measure")
    chosen = parser.parse_args().only
    exit_without("data/lfw", "data/cfp")
    warnings.simplefilter("ignore", l1face.InputWarning)
    CACHE.mkdir(exist_ok=True)
    for name in chosen:
        report(parts[name])


if __name__ == "__main__":
    main()
