"""An archive that things happen to at random, through the library, the program and the server, and what must hold then.

Every picture shows one face, so a picture's label is all that there is to say of it.
"""

import copy
import itertools
import os
import random
import shutil
import subprocess
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote

import cv2
import l1face
import numpy as np
from archives import rows, sql
from footage import ffmpeg
from server import PATIENCE, Server

Labels = dict[str, str]  # By picture.


class NothingToChoose(Exception):
    """The step is left out."""


@dataclass
class Said:
    """What the user has said, which is all that the story keeps track of."""

    people: set[str] = field(default_factory=set)
    hidden: set[str] = field(default_factory=set)
    confirmed: dict[str, str] = field(default_factory=dict)
    rejected: set[tuple[str, str]] = field(default_factory=set)
    dismissed: set[str] = field(default_factory=set)
    erased: set[str] = field(default_factory=set)

    def rename(self, name: str, new: str | None) -> None:
        """None forgets them."""
        self.people = {new or name if it == name else it for it in self.people} - {name}
        self.confirmed = {key: to for key, it in self.confirmed.items() if (to := new if it == name else it)}
        self.rejected = {(key, to) for key, it in self.rejected if (to := new if it == name else it)}
        self.hidden.discard(name)


class Story:
    def __init__(self, seed: int, program: Any, work: Path, photos: list[Path], packs: list[Any], faults: str) -> None:
        self.random, self.program, self.photos, self.faults = random.Random(seed), program, photos, faults
        self.work, self.media, self.kept = work, work / "media", program.home / ".local/share/l1face"
        self.index, self.gallery_file = self.kept / "index.l1x", self.kept / "gallery.db"
        self.packs = packs
        self.numbers = itertools.count()
        self.said, self.log = Said(), list[str]()
        self.files: dict[Path, str] = {}
        self.bin: dict[str, Path] = {}
        self.undoable: list[tuple[Callable[[], object], Said, Labels]] = []
        self.erased_bytes: set[bytes] = set()
        self.touched: set[str] = set()
        self.labels: Labels = {}
        for folder in (self.kept, self.media / "a", self.media / "b"):
            folder.mkdir(parents=True)
        for number, photo in enumerate(photos):
            self.files[self._place(photo, ".mp4" if number == 1 else ".png" if number == 5 else ".jpg")] = str(number)
        self.run("scan", self.media, "--index", self.index)
        self.start()
        self.labels = self.check_agreement()

    def _path(self, suffix: str) -> Path:
        return self.media / self.random.choice("ab") / f"{next(self.numbers)}{suffix}"

    def _place(self, photo: Path, suffix: str) -> Path:
        looped = ("-loop", 1, "-r", 5, "-t", 1) if suffix == ".mp4" else ()
        framing = "scale=160:160,pad=256:256:48:48:gray,format=yuvj420p"
        ffmpeg(*looped, "-i", photo, "-vf", framing, "-q:v", 2, file := self._path(suffix))
        return file

    # The three ways in.

    def run(self, *arguments: object, **keywords: Any) -> Any:
        return self.program(*arguments, *self._options(), **keywords)

    def _options(self) -> tuple[object, ...]:
        return "--pack", self.packs[0][0]

    def run_after_a_kill(self, *arguments: object) -> None:
        """A command that was killed at some write can be given again."""
        environment = self.program.env | {"LD_PRELOAD": self.faults, "FAULT": "kill"}
        environment["FAULT_AT"] = str(int(2 ** self.random.uniform(0, 9)))
        command = self.program.command(*arguments, *self._options())
        if subprocess.run(command, env=environment, capture_output=True).returncode != 0:
            again = subprocess.run(command, env=self.program.env, capture_output=True, text=True)
            assert again.returncode == 0 or "nobody" in again.stderr, again.stderr  # Or it was done already.

    def start(self) -> None:
        self.gallery = l1face.Gallery(self.gallery_file, self.packs[0][1])
        self.archive = l1face.Archive(self.index, self.gallery)
        self.collection = l1face.Collection(self.index, self.gallery)
        self.server = Server(self.program, "--index", self.index, *self._options())
        self.undoable.clear()

    def close(self) -> None:
        self.server.kill()

    def _subjects(self) -> dict[str, Any]:
        shelves = (self.server.get("/v1/subjects", kind=kind) for kind in ("people", "strangers", "hidden"))
        return {it["label"]: it for shelf in shelves for it in shelf["items"]}

    def change(self, library: Callable[[], l1face.Change], method: str, path: str, json: object = None) -> None:
        """Makes it in one of two ways, and notes how to undo it. Call it before noting what has been said."""
        undo: Callable[[], object]
        if self.random.random() < 0.5:
            made = library()
            number, undo = made.id, lambda: self.collection.undo(made)
        else:
            number = self.server.call(method, path, json)["id"]
            undo = lambda: self.server.call("DELETE", f"/v1/changes/{number}")  # noqa: E731
        if number:
            self.undoable.append((undo, copy.deepcopy(self.said), self.labels))

    # Choosing.

    def _some(self, choices: Iterable[Any]) -> Any:
        if not (listed := sorted(choices)):
            raise NothingToChoose
        return self.random.choice(listed)

    def _who(self, label: str) -> tuple[str | int, str]:
        """For the library and for the server."""
        return label if label in self.said.people else int(label.split()[1]), self._subjects()[label]["id"]

    def _face(self, among: Iterable[str]) -> tuple[str, int]:
        self.touched.add(picture := self._some(among))
        return picture, next(row.track for row in self.archive.appearances() if self.files[Path(row.file)] == picture)

    def _file(self, picture: str) -> Path:
        return Path(self._some(file for file, it in self.files.items() if it == picture))

    def _shown_as(self, *labels: str) -> set[str]:
        return {picture for picture, it in self.labels.items() if it in labels}

    def _strangers(self) -> set[str]:
        return set(self.labels.values()) - self.said.people

    def _new_name(self) -> str:
        return f"Zoë {next(self.numbers)} Secret"

    # What the user says.

    def name_a_stranger(self) -> None:
        label, name = self._some(self._strangers()), self._new_name()
        who, subject = self._who(label)
        self.change(lambda: self.collection.name(who, name), "PUT", f"/v1/subjects/{subject}/name", {"name": name})
        self.said.people.add(name)
        self.touched = self._shown_as(label)
        self.expected = dict.fromkeys(self.touched, name)

    def rename(self) -> None:
        old, name = self._some(self.said.people), self._new_name()
        if self.random.random() < 0.3:
            self.run("people", "rename", old.upper(), name)
            self.undoable.clear()
        else:
            path = f"/v1/subjects/{self._who(old)[1]}/name"
            self.change(lambda: self.collection.name(old, name), "PUT", path, {"name": name})
        self.said.hidden |= {name} if old in self.said.hidden else set()
        self.said.rename(old, name)
        self.expected = dict.fromkeys(self._shown_as(old), name)

    def merge(self) -> None:
        kind = self.random.choice([self.said.people, self._strangers()])
        into = self._some(kind - {label := self._some(kind)})
        (who, subject), (other, staying) = self._who(label), self._who(into)
        self.change(
            lambda: self.collection.merge(who, other), "POST", f"/v1/subjects/{subject}/merge", {"into": staying}
        )
        self.touched = self._shown_as(label, into)
        if label in self.said.people:
            self.said.rename(label, into)
            # Where the two were told apart, the later word holds, and the story does not know which that was.
            doubtful = {key for key, it in self.said.rejected if it == into}
            self.said.confirmed = {key: it for key, it in self.said.confirmed.items() if key not in doubtful}
            self.said.rejected -= {(key, into) for key in self.touched}
        else:
            self.expected = dict.fromkeys(self.touched, into)

    def hide(self) -> None:
        name = self._some(self.said.people)
        hidden, path = name not in self.said.hidden, f"/v1/subjects/{self._who(name)[1]}/hidden"
        self.change(lambda: self.collection.hide(name, hidden), "PUT", path, {"hidden": hidden})
        self.said.hidden ^= {name}

    def reject(self) -> None:
        picture, track = self._face(self._shown_as(*self.said.people))
        name = self.labels[picture]
        if self.random.random() < 0.4:
            self.run_after_a_kill("people", "reject", name, self._file(picture), "--index", self.index)
            self.undoable.clear()
        else:
            self.change(lambda: self.collection.reject(track), "POST", "/v1/faces/reject", {"faces": [track]})
        self.said.rejected.add((picture, name))
        self.said.confirmed.pop(picture, None)

    def move(self) -> None:
        (picture, track), name = self._face(self.labels), self._some({*self.said.people, self._new_name()})
        body = {"faces": [track], "name": name.lower() if name in self.said.people else name}
        self.change(lambda: self.collection.move(track, name), "POST", "/v1/faces/move", body)
        self.said.people.add(name)
        self.said.confirmed[picture] = name
        self.said.rejected.discard((picture, name))

    def dismiss(self) -> None:
        picture, track = self._face(self.labels if len(self.labels) > 7 else ())
        self.change(lambda: self.collection.dismiss(track), "POST", "/v1/faces/dismiss", {"faces": [track]})
        self.said.dismissed.add(picture)

    def undo(self) -> None:
        if not self.undoable:
            raise NothingToChoose
        undo, self.said, self.expected = self.undoable.pop()
        undo()
        self.touched = set(self.labels) | set(self.expected)

    def change_templates(self) -> None:
        name = self._some(self.said.people)
        older = self.gallery.templates(name)
        if self.random.random() < 0.7:
            photo = self._some(self.photos)
            if self.random.random() < 0.5:
                self.run("enroll", "--name", name, photo)
            else:
                self.server.call("POST", f"/v1/templates?name={quote(name)}", body=photo.read_bytes())
        for template in older:
            self.gallery.remove_template(template.id)
        self.undoable.clear()

    def forget(self) -> None:
        label = self._some({*self.said.people, *self._strangers()} if len(self.labels) > 6 else ())
        who, subject = self._who(label)
        self.touched = self._shown_as(label)
        kept = "SELECT vector, jpeg FROM tracks t JOIN crops ON track = t.id JOIN scans s ON scan = s.id JOIN paths"
        traces = {
            blob[len(blob) // 2 :][:64]
            for path, *blobs in sql(self.index, kept.replace("vector", "path, vector") + " USING (picture) WHERE there")
            for blob in blobs
            if self.files[Path(os.fsdecode(path))] in self.touched
        }
        assert traces or not self.touched
        counted = self.collection.count_to_forget(who).stores[0].pictures
        assert {self.files[Path(file)] for file in counted} == self.touched
        self.random.choice(
            [lambda: self.collection.forget(who), lambda: self.server.call("DELETE", f"/v1/subjects/{subject}")]
            + [lambda: self.run_after_a_kill("people", "forget", label, "--yes")] * 2 * (who == label)
        )()
        assert not any(label.encode() in file.read_bytes() for file in self.kept.iterdir())
        self.erased_bytes |= traces
        self.said.erased |= self.touched
        self.said.rename(label, None)
        self.undoable.clear()

    # What happens to the files.

    def _scan(self, picture: str) -> None:
        self.touched.add(picture)
        self.undoable.clear()
        if self.random.random() < 0.5:
            if self.random.random() < 0.5:  # An archive goes on answering from the scans that it added last.
                self.archive.add(self.media, "fast")
            self.archive.add(self.media)
        else:
            self.run_after_a_kill("scan", self.media, "--index", self.index)

    def _keeps_its_label(self, picture: str) -> None:
        self._scan(picture)
        self.touched.clear()

    def tag(self) -> None:
        file = self._some(self.files)
        rating = f"<xmp:Rating>{next(self.numbers)}</xmp:Rating>".encode()
        if file.suffix == ".jpg":
            segment = b"http://ns.adobe.com/xap/1.0/\0" + rating
            file.write_bytes(b"\xff\xd8\xff\xe1" + (len(segment) + 2).to_bytes(2) + segment + file.read_bytes()[2:])
        else:
            packed = ("-c", "copy") if file.suffix == ".mp4" else ("-compression_level", self.random.randrange(9))
            ffmpeg("-i", file, *packed, "-metadata", b"comment=" + rating, draft := self.work / file.name)
            draft.replace(file)
        self._keeps_its_label(self.files[file])

    def touch(self) -> None:
        os.utime(file := self._some(self.files), (next(self.numbers),) * 2)
        assert self.archive.add(file).decoded == 0
        self._keeps_its_label(self.files[file])

    def copy_or_move(self) -> None:
        file = self._some(self.files)
        self.files[Path(shutil.copy(file, self._path(file.suffix)))] = picture = self.files[file]
        if self.random.random() < 0.5 and len(list(file.parent.iterdir())) > 1:
            file.unlink()
            del self.files[file]
        self._keeps_its_label(picture)

    def brighten(self) -> None:
        """In place, so the picture is another, and inherits what was said."""
        alone = (file for file, it in self.files.items() if list(self.files.values()).count(it) == 1)
        file = self._some(it for it in alone if it.suffix != ".mp4" and self.files[it] in self.labels)
        cv2.imwrite(str(file), cv2.convertScaleAbs(_read(file), beta=4))
        self._scan(self.files[file])

    def delete(self) -> None:
        file = self._some(it for it in self.files if len(list(it.parent.iterdir())) > 1)
        picture = self.files.pop(file)
        self.bin[picture] = file.replace(self.work / file.name)
        self._scan(picture)
        if self.random.random() < 0.5:
            self.run("index", "prune", "--index", self.index)

    def bring_back(self) -> None:
        file = self.bin.pop(picture := self._some(self.bin))
        self.files[file.replace(self._path(file.suffix))] = picture
        self._scan(picture)

    def migrate(self) -> None:
        self.server.kill()
        self.packs.reverse()
        self.run_after_a_kill("people", "migrate")
        self.start()
        if self.random.random() < 0.5:
            self.run("scan", "--index", self.index, "--refresh")

    def kill_the_server(self) -> None:
        self.server.kill()
        self.start()

    STEPS = (
        *(name_a_stranger, reject, move, undo) * 3,
        *(change_templates, tag) * 2,
        *(rename, merge, hide, dismiss, forget, touch, copy_or_move, brighten, delete, bring_back, migrate),
        kill_the_server,
    )

    def step(self) -> None:
        teachers = self._teachers()
        while True:
            self.touched, self.expected = set(), {}
            try:
                self.log.append((step := self.random.choice(self.STEPS)).__name__)
                step(self)
                break
            except NothingToChoose:
                self.log.pop()
        hidden = self.blurred()
        before, self.labels = self.labels, self.check_agreement()
        self.check_decisions(hidden)
        assert {picture: self.labels.get(picture) for picture in self.expected} == self.expected
        if step is Story.rename or self._teachers() == teachers:  # Others may rightly name other faces.
            others = (set(before) | set(self.labels)) - self.touched - set(self.expected)
            if step in (Story.reject, Story.brighten):  # A named group has other faces now, so it may draw others.
                changed = {labels.get(it) for it in self.touched for labels in (before, self.labels)}
                others -= self._shown_as(*(name for name in self.said.people if name in changed))
            assert {it: self.labels.get(it) for it in others} == {it: before.get(it) for it in others}

    # What must hold.

    def _teachers(self) -> tuple[list[Any], dict[str, str]]:
        """The templates, and the confirmed faces that count as such."""
        confirmed = {picture: name for picture, name in self.said.confirmed.items() if picture not in self.bin}
        return sql(self.gallery_file, "SELECT person, vector FROM templates ORDER BY id"), confirmed

    def _by_picture(self, seen: Iterable[tuple[str, str]]) -> Labels:
        pairs = [(self.files[Path(file)], label) for file, label in seen]
        assert len(dict(pairs)) == len(pairs), "copies count once"
        return dict(pairs)

    def _served(self) -> tuple[list[tuple[str, str]], dict[str, bool]]:
        self.server.settle()
        found = self.server.get("/v1/search")["items"]
        seen = ((it["folder"] + it["name"], lane["subject"]["label"]) for it in found for lane in it["lanes"])
        return sorted(seen), {label: it["hidden"] for label, it in self._subjects().items() if it["name"]}

    def check_agreement(self) -> Labels:
        labels = self._by_picture((row.file, row.person) for row in self.archive.appearances())
        table = rows(self.run("scan", "--index", self.index, "--csv", "-"))
        assert self._by_picture((row["file"], row["person"]) for row in table) == labels
        profiles = [it for shelf in ("people", "strangers", "hidden") for it in self.collection.profiles(shelf)]
        assert (
            self._by_picture((face.file, it.person) for it in profiles for face in self.collection.faces(it)) == labels
        )

        people = {name: name in self.said.hidden for name in self.said.people}
        assert {it.name: it.hidden for it in profiles if it.name} == people
        listed = sorted((row["file"], row["person"]) for row in table if row["person"] not in self.said.hidden)
        deadline = time.monotonic() + PATIENCE  # The server follows other programs' changes by itself.
        while (served := self._served()) != (listed, people) and time.monotonic() < deadline:
            time.sleep(0.02)
        assert served == (listed, people)
        return labels

    def blurred(self) -> set[str]:
        """The photos whose faces a blurred copy hides."""
        photos = {picture: file for file, picture in self.files.items() if file.suffix != ".mp4"}
        shutil.rmtree(copies := self.work / "blurred", ignore_errors=True)
        self.archive.write_blurred(copies, photos.values())
        made = {file.stem: file for file in copies.rglob("*.*")}
        face = np.s_[100:170, 100:156]
        return {it for it, file in photos.items() if cv2.absdiff(_read(made[file.stem]), _read(file))[face].mean() > 5}

    def check_decisions(self, hidden: set[str]) -> None:
        said, there = self.said, set(self.files.values())
        assert set(self.labels) == there - said.dismissed - said.erased
        assert all(self.labels.get(picture, name) == name for picture, name in said.confirmed.items())
        assert not said.rejected & set(self.labels.items())
        photos = {picture for file, picture in self.files.items() if file.suffix != ".mp4"} - said.dismissed
        assert hidden - said.dismissed == photos - self._shown_as(*said.people)
        content = b"".join(file.read_bytes() for file in self.kept.glob("index*"))
        assert not any(trace in content for trace in self.erased_bytes)


def _read(file: Path) -> Any:
    return cv2.imread(str(file))
