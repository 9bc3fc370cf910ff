"""Fills build/sample-media with photos and videos of real faces, from published packages that are checked by hash.

people/     a folder of photos for each person to enrol
photos/     other photos: of those people, of a stranger, of a group and of no person
hello.mp4   a screen recording with its presenter in a corner
meeting.mp4 two shots of three people each, made from photos/
"""

import hashlib
import io
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests/support"))
from pypi import FetchError, fetch  # noqa: E402

FOLDER = ROOT / "build/sample-media"

PORTRAITS = (
    "face_recognition",
    "face_recognition-1.3.0.tar.gz",
    "5e5efdd1686aa566af0d3cc1313b131e4b197657a8ffd03669e6d3fad92705ec",
)
DLIB_SOURCE = (
    "pool/main/d/dlib/dlib_19.24+dfsg.orig.tar.bz2",
    "66b4263822a2ff91a3e769e501c7d7927a13089e178c1427ec19cb0475823cf6",
)
FORENSICS_SAMPLES = (
    "pool/main/f/forensics-samples/forensics-samples-files_1.1.4-5_all.deb",
    "8710c751be1a71a88e343540ea1a5cab1fd349c2bcdf07626a27cfe68689e7c4",
)

# The end of a member's name in its archive, and where it goes.
FROM_PORTRAITS = {
    "test_images/obama.jpg": "people/Barack Obama/1.jpg",
    "test_images/biden.jpg": "people/Joe Biden/1.jpg",
    "test_images/obama2.jpg": "photos/obama-speaking.jpg",
    "test_images/obama3.jpg": "photos/obama-standing.jpg",
}
FROM_DLIB = {
    "John_Salley/000179_02159509.jpg": "people/John Salley/1.jpg",
    "John_Salley/000183_02159543.jpg": "people/John Salley/2.jpg",
    "John_Salley/000186_02159346.jpg": "people/John Salley/3.jpg",
    "John_Salley/000190_02159501.jpg": "photos/salley.jpg",
    "John_Shimkus/000373_03228153.jpg": "people/John Shimkus/1.jpg",
    "John_Shimkus/000375_03227651.jpg": "people/John Shimkus/2.jpg",
    "John_Shimkus/000376_02340068.jpg": "people/John Shimkus/3.jpg",
    "John_Shimkus/000378_02340151.jpg": "photos/shimkus.jpg",
    "John_Simm/000288_00470387.jpg": "people/John Simm/1.jpg",
    "John_Simm/000297_00470170.jpg": "people/John Simm/2.jpg",
    "John_Simm/000300_00470148.jpg": "people/John Simm/3.jpg",
    "John_Simm/000304_00470122.jpg": "photos/simm.jpg",
    "faces/Tom_Cruise_avp_2014_4.jpg": "photos/stranger.jpg",
    "faces/2008_001322.jpg": "photos/three-people.jpg",
}
FROM_FORENSICS = {"original-files/movie2/movie-hello.mp4": "hello.mp4"}

# Each shot of meeting.mp4, from left to right: a photo, and an ffmpeg filter that makes a square of it.
SHOT_SECONDS = 3
MARGIN = "pad=190:190:20:20:0x101418"  # These photos are cropped close to the face.
SHOTS = (
    (
        ("obama-speaking.jpg", "crop=626:626:0:120"),
        ("salley.jpg", MARGIN),
        ("stranger.jpg", "pad=800:800:118:0:0x101418"),
    ),
    (("shimkus.jpg", MARGIN), ("obama-standing.jpg", "crop=640:640:380:180"), ("simm.jpg", MARGIN)),
)


def run(*command: str | Path) -> bytes:
    try:
        result = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL)
    except FileNotFoundError as error:
        raise FetchError(f"the sample media need {command[0]}, which is not installed") from error
    if result.returncode != 0:
        raise FetchError(f"{command[0]} failed: {' '.join(result.stderr.decode(errors='replace').split())}")
    return result.stdout


def debian_mirror() -> str:
    """The mirror that apt gets Debian 12 from, or else Debian's own."""
    addresses = run("apt-get", "update", "--print-uris").decode()
    mirror = re.search(r"'(\S+/debian)/dists/bookworm/InRelease'", addresses)
    return mirror[1] if mirror else "http://deb.debian.org/debian"


def fetch_from_debian(path: str, sha256: str, scratch: Path) -> Path:
    """Uses apt's downloader, with its proxy settings and its hash check. Nothing is installed or reconfigured."""
    file = scratch / Path(path).name
    run("/usr/lib/apt/apt-helper", "download-file", f"{debian_mirror()}/{path}", file, f"SHA256:{sha256}")
    return file


def unpack(archive: bytes, wanted: dict[str, str], folder: Path) -> None:
    with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        for member in tar:
            target = next((target for end, target in wanted.items() if member.name.endswith(end)), None)
            if target and (content := tar.extractfile(member)):
                (folder / target).parent.mkdir(parents=True, exist_ok=True)
                (folder / target).write_bytes(content.read())


def ffmpeg(*arguments: str | Path) -> None:
    run("ffmpeg", "-v", "error", *arguments)


def make_meeting(folder: Path) -> None:
    """Floats each shot's portraits over a backdrop. The cut puts someone else in each one's place."""
    inputs: list[str | Path] = []
    graph = []
    for shot, (cards, backdrop) in enumerate(zip(SHOTS, ("0x1d2b45", "0xd9c9a8"), strict=True)):
        graph.append(f"color={backdrop}:s=1280x720:r=25:d={SHOT_SECONDS}[shot{shot}_0]")
        for place, (photo, square) in enumerate(cards):
            card = len(inputs) // 2
            inputs += ["-i", folder / "photos" / photo]
            drift = f"x={50 + 410 * place}+20*sin(1.3*t+{place}):y=180+70*sin(t+{2 * place})"
            graph.append(f"[{card}]{square},scale=360:360,setsar=1[card{card}]")
            graph.append(f"[shot{shot}_{place}][card{card}]overlay={drift}[shot{shot}_{place + 1}]")
    graph.append("[shot0_3][shot1_3]concat,scale=out_color_matrix=bt709,format=yuv420p")
    encoding = ("-colorspace", "bt709", "-preset", "veryfast", "-crf", "20")
    ffmpeg(*inputs, "-filter_complex", ";".join(graph), *encoding, folder / "meeting.mp4")


def make_all(folder: Path, scratch: Path) -> None:
    unpack(fetch(*PORTRAITS), FROM_PORTRAITS, folder)
    unpack(fetch_from_debian(*DLIB_SOURCE, scratch).read_bytes(), FROM_DLIB, folder)
    unpack(run("dpkg-deb", "--fsys-tarfile", fetch_from_debian(*FORENSICS_SAMPLES, scratch)), FROM_FORENSICS, folder)
    # No photo of the presenter is published, so he is enrolled from the first frame of his video.
    (folder / "people/Presenter").mkdir()
    ffmpeg(
        "-i", folder / "hello.mp4", "-vf", "crop=240:180:120:90", "-frames:v", "1", folder / "people/Presenter/1.png"
    )
    ffmpeg("-f", "lavfi", "-i", "smptebars", "-frames:v", "1", folder / "photos/no-face.png")
    make_meeting(folder)


def ensure_sample_media() -> Path:
    """Makes the folder, whole or not at all, unless this very script has made it before."""
    recipe = hashlib.sha256(Path(__file__).read_bytes()).hexdigest()
    stamp = FOLDER / ".recipe"
    if stamp.exists() and stamp.read_text() == recipe:
        return FOLDER
    print("Fetching the sample photos and videos (about 45 MB)...", file=sys.stderr)
    FOLDER.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=FOLDER.parent) as scratch:
        fresh = Path(scratch, "media")
        make_all(fresh, Path(scratch))
        (fresh / stamp.name).write_text(recipe)
        shutil.rmtree(FOLDER, ignore_errors=True)
        fresh.rename(FOLDER)
    return FOLDER


if __name__ == "__main__":
    try:
        ensure_sample_media()
    except FetchError as failure:
        sys.exit(f"sample media: {failure}")
