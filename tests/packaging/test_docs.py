"""Follows each page of the manual from top to bottom, with l1face installed.

A block of C, C++ or CMake opens with a comment that names its file, and a later shell block builds and runs it. A
page's Python blocks are one session.
"""

import json
import re
import shlex

import jinja2
import pytest
import yaml
from home import Nginx
from support.shell import ROOT, copy_source, hide_system_libraries, loopback_only
from support.virtual_display import virtual_display

pytestmark = [pytest.mark.integration, pytest.mark.xdist_group("installed")]

BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.S | re.M)
PAGES = {page.name: page for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")) if BLOCK.search(page.read_text())}

# A video stands in for every camera, a closed port for a broker, and a server ends after its first answer.
# Setting up is what CI and the other tests in this folder do, so it does nothing.
STAND_INS = r"""
l1face() {
  [[ $1 != serve ]] || { serve_briefly "${@/#0.0.0.0/127.0.0.1}"; return; }
  [[ $1 == live ]] || { command l1face "$@"; return; }
  local words=("${@/#rtsp:*/party.mp4}")
  words=("${words[@]/#mqtt:*/mqtt://127.0.0.1:1}")
  [[ ${2:--} != -* ]] || words+=(party.mp4)
  command l1face "${words[@]}" --frames 1
}
serve_briefly() {
  coproc SERVER { exec l1face "$@" --port 0; }
  local address process=$SERVER_PID
  read -r address <&"${SERVER[0]}"
  command curl --silent --fail --insecure "${address%/*}/health"
  kill "$process"
  wait "$process" || :
}
curl() { :; }
sudo() { :; }
pip() { :; }
notify-send() { echo "$@"; }
"""
SHOULD_PRINT = {
    "README.md": "Ada Lovelace",
    "archive.md": "Aunt May",
    "c.md": "Ada at x",
    "cpp.md": "id 7: 0.98",
    "exports.md": "already enrolled",
    "guide.md": "Ada Lovelace",
    "home.md": "30 days, with its face\n{}",
    "keeping.md": "Forgot Aunt May",
    "python.md": "talk.mp4 4.0 [",
    "serve.md": "30 days, with its face\n{}",
    "serve-safety.md": "{}",
    "switching.md": "'Ada'",
}


class Reader:
    """Has a method for each language, which returns what the block printed."""

    def __init__(self, shell):
        self.shell, self.session = shell, ""

    def sh(self, code):
        for job in re.findall(r"\./run (\w+)", code):
            assert f"\n  {job}" in self.shell(f"{ROOT}/run help")
        return self.shell(STAND_INS + code.replace("./run ", ": ").replace("build/bin/l1face", "l1face"))

    def python(self, code):
        self.session += code
        (self.shell.folder / "page.py").write_text(self.session)
        return self.shell(shlex.join([*(loopback_only() if "distributed" in code else ()), "python", "page.py"]))

    def cpp(self, code):
        file = self.shell.folder / code.split()[1]
        file.parent.mkdir(exist_ok=True)
        file.write_text(code)

    c = cmake = cpp

    def json(self, code):
        if '"embedder"' in code:
            (self.shell.folder / "pack.json").write_text(code)
            assert json.loads(code)["name"] in self.shell("l1face models --pack pack.json")
        else:
            assert all(map(json.loads, code.splitlines()))

    def toml(self, code):
        code = re.sub(r"\w+://[^/]*\.local[:\d]*", "http://127.0.0.1:1", code)
        (self.shell.folder / "page.toml").write_text(code)
        return self.sh("l1face serve --config page.toml")

    def yaml(self, code):
        """An automation for Home Assistant."""
        automation, said = yaml.safe_load(code), []
        for more in ({}, {"unclear": True}, {"maybe": "Ada"}, {"name": "Bob"}, {"name": "Eve", "replaces": "Bob"}):
            trigger = {"json": {"event": "arrive", "name": None} | more}
            if jinja2.Template(automation["conditions"][0]).render(trigger=trigger) == "True":
                said.append(jinja2.Template(automation["actions"][0]["data"]["message"]).render(trigger=trigger))
        assert [it.strip() for it in said] == [f"{it} is here" for it in ("A stranger", "Someone", "Maybe Ada", "Eve")]

    def nginx(self, code):
        with Nginx(self.shell.folder, code):
            pass

    def text(self, code):
        """Output, or a synopsis, whose options must exist."""
        for verb, rest in re.findall(r"^l1face ([a-z ]+)(.*)", code, re.M):
            known = self.shell(f"l1face {verb} --help")
            assert all(option in known for option in re.findall(r"--[\w-]+", rest))

    csv = text


@pytest.mark.parametrize("name", sorted(PAGES))
def test_every_snippet_works(developer, name):
    for camera in ("door", "garden"):
        (developer.folder / f"{camera}.url").write_text("party.mp4")
    if name == "cpp.md":
        copy_source(developer.folder / "vectors")
        hide_system_libraries(developer)
    if name == "switching.md":
        developer("l1face embed ada.jpg --out known_encodings.npy --pack dlib")
    if name == "exports.md":
        region = "{Area={X=0.45,Y=0.5,W=0.8,H=0.9,Unit=normalized},Name=Ada Lovelace,Type=Face}"
        developer(f"exiftool -o Pictures/1.jpg.xmp '-XMP-mwg-rs:RegionInfo={{RegionList=[{region}]}}'")
        developer("l1face enroll people")
    reader = Reader(developer)
    with virtual_display(800, 600) as display:
        developer.env |= display.env
        blocks = BLOCK.findall(PAGES[name].read_text())
        printed = "".join(getattr(reader, language or "text")(code) or "" for language, code in blocks)
    assert SHOULD_PRINT.get(name, "") in printed


@pytest.mark.parametrize("page", sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]), ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text()):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        assert target.exists(), link
        headings = re.findall(r"^#+ (.*)", target.read_text(), re.M) if anchor else []
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", it).lower().replace(" ", "-") for it in headings], link
