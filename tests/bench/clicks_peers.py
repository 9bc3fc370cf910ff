"""Counts what it takes to name ten families in the page, with and without its ways to do many things at once.

A user who knows everyone, and makes no mistake, sends the page's own requests until 95% of the photos bear the right
name. Each click, tick, Enter or other key counts as one click. Typing a name counts apart, as one name.
"""

import argparse
import os
import shutil
import subprocess
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from scan_runs import BINARY, MODELS, PACK, output_of
from serve_peers import Client
from shared_data import SHARED, exit_without
from tables import print_table

FAMILIES = 10
GOAL = 0.95
OFFERED = 6  # Names, under an empty field.


class User:
    def __init__(self, client: Client, picks: bool) -> None:
        """`picks` is whether a name that a field offers is clicked rather than typed."""
        self.client, self.picks, self.clicks, self.names = client, picks, 0, 0
        self.view = "people"

    def items(self, path: str) -> Any:
        self.client.seconds_until_ready()
        return self.client.call("GET", f"/v1/{path}{'&' if '?' in path else '?'}limit=500")["items"]

    def do(self, method: str, path: str, body: object, clicks: int, names: int = 0) -> None:
        self.client.call(method, f"/v1/{path}", body)
        self.clicks, self.names = self.clicks + clicks, self.names + names

    def go(self, view: str, clicks: int = 1) -> None:
        self.clicks += clicks * (view != self.view)
        self.view = view

    def who(self, faces: list[Any]) -> str:
        """Whom most of them show. A photo's name starts with its person."""
        return Counter(str(face["file_name"]).split("-")[0] for face in faces).most_common(1)[0][0]

    def whose(self, subject: Any) -> str:
        return self.who(self.items(f"subjects/{subject['id']}/faces"))

    def share_named(self) -> float:
        photos = [photo for photo in self.items("search") if photo["lanes"]]
        named = [{lane["subject"]["name"] for lane in photo["lanes"]} for photo in photos]
        return sum(it["name"].split("-")[0] in names for it, names in zip(photos, named, strict=True)) / len(photos)

    def name_a_card(self, least_faces: int = 1) -> bool:
        """Naming goes on to the next card, so only the first takes a click of its own."""
        cards = [it for it in self.items("subjects?kind=strangers") if it["faces"] >= least_faces]
        if cards:
            self.go("cards" if cards[0]["faces"] > 1 else "cards seen once", 2)
            route, name = f"subjects/{cards[0]['id']}", self.whose(cards[0])
            offered = self.items(f"{route}/likeliest")[:OFFERED] if self.picks else []
            self.do("PUT", f"{route}/name", {"name": name}, clicks=1, names=all(it["name"] != name for it in offered))
        return bool(cards)

    def name_a_group(self) -> bool:
        return self.name_a_card(least_faces=2)

    def answer_a_question(self) -> bool:
        for question in self.items("questions")[:1]:
            self.go("review")
            same = self.who(question["faces"]) == (question["other"]["name"] or self.whose(question["other"]))
            self.do("PUT", f"questions/{question['id']}", {"same": same}, clicks=1)
            return True
        return False

    def settle_the_doubts(self) -> bool:
        """Ticks the right ones, or selects all and unticks the wrong ones. Then confirms, and declines the rest."""
        if len(doubts := self.items("doubts")[:60]) < 2:
            return False
        self.go("doubts", 2)
        yes = [it["id"] for it in doubts if self.who(it["faces"]) == it["other"]["name"]]
        no = [it["id"] for it in doubts if it["id"] not in yes]
        self.do("POST", "doubts", {"yes": yes, "no": no}, clicks=min(len(yes) or 1, 1 + len(no)) + 1)
        return True

    def move_wrong_faces(self) -> bool:
        """On a person's page: opens it and its faces, ticks one person's, and moves them by name."""
        for person in self.items("subjects"):
            faces = self.items(f"subjects/{person['id']}/faces")
            if wrong := [face for face in faces if self.who([face]) != person["name"]]:
                name = self.who(wrong)
                moved = [face["id"] for face in wrong if self.who([face]) == name]
                self.go(person["id"], 3)
                self.do("POST", "faces/move", {"faces": moved, "name": name}, clicks=len(moved) + 2, names=1)
                return True
        return False


Step = Callable[[User], bool]
# Each step is taken for as long as it can be, and the earlier ones first.
LAST: list[Step] = [User.name_a_card, User.move_wrong_faces]
WAYS: dict[str, list[Step]] = {
    "Typing on the cards": LAST,
    "Typing, and Review one by one": [User.name_a_group, User.answer_a_question, *LAST],
    "Typing, and Review many at once": [User.name_a_group, User.settle_the_doubts, *LAST],
    "The offered names, and Review many at once": [User.name_a_group, User.settle_the_doubts, *LAST],
}


def count(way: str, index: Path, home: Path) -> tuple[str, ...]:
    files = ("--index", shutil.copy(index, home), "--gallery", home / "gallery", "--token-file", home / "token")
    command = [BINARY, "serve", *files, "--port", 0, "--pack", PACK, "--models", MODELS]
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            user = User(Client(server.stdout.readline()), picks="offered" in way)
            while user.share_named() < GOAL and any(step(user) for step in WAYS[way]):
                pass
            return f"{user.share_named():.3f}", str(user.clicks), str(user.names), str(user.clicks + user.names)
        finally:
            server.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--skip", type=int, default=0, help="families to pass over")
    parser.add_argument("--ways", nargs="+", choices=WAYS, default=list(WAYS))
    arguments = parser.parse_args()
    exit_without("data/families")
    people = sorted((SHARED / "data/families").iterdir())
    families = sorted({person.name[:5] for person in people})[arguments.skip :][:FAMILIES]
    people = [person for person in people if person.name[:5] in families]
    with tempfile.TemporaryDirectory() as name:
        (album := Path(name, "album")).mkdir()
        photos = [shutil.copy(it, album / f"{person.name}-{it.name}") for person in people for it in person.iterdir()]
        os.environ["XDG_DATA_HOME"] = name  # For a gallery without anyone.
        output_of(
            BINARY, "scan", album, "--index", index := Path(name, "album.l1x"), "--pack", PACK, "--models", MODELS
        )
        rows = [(way, *count(way, index, Path(tempfile.mkdtemp(dir=name)))) for way in arguments.ways]
    title = f"{len(photos)} photos of {len(people)} people"
    print_table(title, ["way", "named rightly", "clicks", "names typed", "both"], rows)


if __name__ == "__main__":
    main()
