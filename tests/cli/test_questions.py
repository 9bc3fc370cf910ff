"""Asking for several people, and what the answer becomes for editors and for sharing."""

import json
import shutil
import subprocess

import cv2
import numpy as np
import opentimelineio as otio
import pytest
from conftest import Program
from support.archives import rows

BOB = '* "Bob" <&> Zoë'
HERTZ = {"first.mov": 440, "second.mkv": 880}


def ffmpeg(*arguments):
    return subprocess.run(["ffmpeg", "-nostdin", "-v", "error", *map(str, arguments)], check=True, capture_output=True)


def film(photos, shown, rate, file, *options, scale=1):
    """Four seconds, with each face in a place of its own between its two times, and a tone while the first is there."""
    inputs = [word for photo in photos for word in ("-loop", 1, "-framerate", rate, "-i", photo)]
    hidden = [f"drawbox=t=fill:enable='lt(t,{start - 0.001})+gt(t,{end - 0.001})'" for start, end in shown]
    graph = "".join(f"[{i}]scale=192:192,{box}[{i}v];" for i, box in enumerate(hidden))
    graph += "".join(f"[{i}v]" for i in range(len(shown))) + f"hstack={len(shown)},scale=iw*{scale}:-2,format=yuv420p"
    tone = f"aevalsrc='sin(2*PI*{HERTZ.get(file.name, 0)}*t)/2*between(t,{shown[0][0]},{shown[0][1]})':s=44100"
    ffmpeg(*inputs, "-f", "lavfi", "-i", tone, "-filter_complex", graph, "-t", 4, "-g", 20, *options, file)


@pytest.fixture(scope="module")
def scanned(binary, test_models, sample_media, tmp_path_factory):
    """Runs scan on an index of Ada, Bob and a stranger: in two videos, and all three in a photo."""
    home = tmp_path_factory.mktemp("questions")
    (media := home / "media").mkdir()
    ada, bob, stranger = (sample_media / f"people/John {name}/1.jpg" for name in ("Simm", "Salley", "Shimkus"))
    film((ada, bob, stranger), ((1, 3), (2, 4), (0, 1)), "30000/1001", media / "first.mov", "-timecode", "00:00:58;15")
    colours = ("-colorspace", "bt709", "-color_range", "pc")
    film(
        (ada, bob), ((0.4, 1.4), (2.4, 3.2)), 25, media / "second.mkv", "-timecode", "10:00:00:00", *colours, scale=1.5
    )
    ffmpeg("-i", media / "first.mov", "-ss", 2.5, "-frames:v", 1, "-q:v", 2, media / "both.jpg")
    program = Program(binary, home, ("--models", test_models))
    program("enroll", "--name", "Ada", ada)
    program("enroll", "--name", BOB, bob)
    program("scan", media, "--index", home / "index")
    return program


@pytest.fixture
def ask(scanned):
    return lambda *options, **keywords: scanned("scan", "--index", scanned.home / "index", *options, **keywords)


def spans(result):
    return [
        (row["file"].rpartition("/")[2], row["person"], round(float(row["start"]), 1), round(float(row["end"]), 1))
        for row in rows(result)
    ]


def streams_of(video):
    probe = ["ffprobe", "-v", "error", "-count_frames", "-show_streams", "-of", "json", video]
    return json.loads(subprocess.check_output(probe))["streams"]


def frame_of(video, time):
    png = ffmpeg(
        *(("-ss", time) if time else ()), "-i", video, "-frames:v", 1, "-f", "image2pipe", "-c:v", "png", "-"
    ).stdout
    return cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_COLOR).astype(int)


def test_several_people_a_stranger_and_together(ask):
    everyone = spans(ask("--csv", "-"))
    for stranger in ("1", "unknown 1"):
        chosen = spans(ask("--person", "Ada", "--person", stranger, "--csv", "-"))
        assert chosen == [row for row in everyone if row[1] != BOB] and len(chosen) == 4
    joins = next(row[2] for row in everyone if row[:2] == ("first.mov", BOB))
    assert joins == pytest.approx(2, abs=0.02)
    assert spans(ask("--person", "Ada", "--person", BOB, "--together", "--csv", "-")) == [
        ("both.jpg", BOB, 0, 0),
        ("both.jpg", "Ada", 0, 0),
        ("first.mov", BOB, joins, 3),
        ("first.mov", "Ada", joins, 3),
    ]
    assert ask("--person", "Ada", "--person", 1, "--together").stdout == "They were not found together.\n"
    assert ask("--person", 7).stdout == "unknown 7 was not found.\n"
    assert "twice or more" in ask("--person", "Ada", "--together", status=2).stderr


def test_a_slip_in_a_name_gets_a_suggestion(ask):
    assert ask("--person", "ADA").stdout == ask("--person", "Ada").stdout
    for typed in ("Adá", "Ad", "Adam", "Aad", "Ida"):
        assert 'did you mean "Ada"?' in ask("--person", typed, status=1).stderr
    assert "did you mean" not in ask("--person", "Eve", status=1).stderr


def test_the_summary_counts_photos_as_photos(ask):
    bobs = sum(float(row["end"]) - float(row["start"]) for row in rows(ask("--person", BOB, "--csv", "-")))
    header, *lines = ask("--summary").stdout.splitlines()
    assert header.split() == ["WHO", "ON", "SCREEN", "VIDEOS", "PHOTOS"]
    table = [line.rsplit(maxsplit=3) for line in lines]
    assert [(who, videos, photos) for who, _, videos, photos in table] == [
        ("Ada", "2", "1"),
        (BOB, "2", "1"),
        ("unknown 1", "1", "0"),
    ]
    assert [float(row[1].removeprefix("0:")) for row in table] == pytest.approx([3, bobs, 1], abs=0.011)


def test_a_reel_joins_sizes_rates_and_colours_and_keeps_the_sound_in_step(ask, scanned, tmp_path):
    ask("--person", "Ada", "--reel", reel := tmp_path / "reel.mp4")
    video, sound = streams_of(reel)
    assert (video["width"], video["height"], video["r_frame_rate"], video["nb_read_frames"]) == (
        576,
        192,
        "30000/1001",
        "90",
    )
    assert float(sound["duration"]) == pytest.approx(3.003, abs=0.03)
    for time, source, at in (
        (0, "first.mov", 1),
        (1.95, "first.mov", 2.95),
        (2, "second.mkv", 0.4),
        (2.95, "second.mkv", 1.35),
    ):
        face = frame_of(reel, time)[:, 96:288] if source == "second.mkv" else frame_of(reel, time)[:, :192]
        original = frame_of(scanned.home / "media" / source, at)
        original = cv2.resize(original[:, : len(original)].astype(np.uint8), (192, 192), interpolation=cv2.INTER_AREA)
        assert np.abs(face - original).mean() < 3, time
    samples = np.frombuffer(ffmpeg("-i", reel, "-ac", 1, "-f", "f32le", "-").stdout, np.float32)
    for time, hertz in ((0.02, 440), (1.93, 440), (2.03, 880), (2.92, 880)):
        piece = samples[int(48000 * time) :][:2400]
        assert np.abs(np.fft.rfft(piece)).argmax() * 20 == hertz and piece.std() > 0.2, time
    ask("--person", 1, "--reel", reel)
    assert streams_of(reel)[0]["nb_read_frames"] == "30"


def clips_in(edl, rate):
    (track,) = otio.adapters.read_from_file(str(edl), rate=rate).video_tracks()
    return [(clip.name, clip.source_range.start_time.value, clip.source_range.duration.value) for clip in track]


def test_opentimelineio_reads_the_edl_back_to_the_frame(ask, tmp_path):
    result = ask("--person", "Ada", "--person", BOB, "--edl", tmp_path / "cuts.edl")
    assert "cuts-2.edl: has further events, at 25 frames a second" in result.stderr
    assert clips_in(tmp_path / "cuts.edl", 30000 / 1001) == [("first.mov", 58 * 30 + 15 + 30, 90)]
    assert clips_in(tmp_path / "cuts-2.edl", 25) == [("second.mkv", 900_010, 25), ("second.mkv", 900_060, 20)]
    text = (tmp_path / "cuts.edl").read_text()
    assert "FCM: DROP FRAME" in text and "00:00:59;15 00:01:02;17 01:00:00;00 01:00:03;00" in text
    assert f"* COMMENT: Ada, {BOB}\n" in text and text.startswith("TITLE: cuts (29.97 fps")
    ask("--edl", tmp_path / "cuts.edl")
    (tmp_path / "cuts-2.edl").write_text("TITLE: Mine")
    assert "cuts-2.edl: is in the way" in ask("--edl", tmp_path / "cuts.edl", status=1).stderr


def test_a_files_name_cannot_add_an_event_and_an_odd_rate_gets_a_standard_one(scanned, tmp_path):
    video = tmp_path / "a\n002  AX       V     C        00:00:00:00\u2028.mp4"
    ffmpeg("-i", scanned.home / "media/second.mkv", "-vf", "fps=12.5", "-map_metadata", -1, "-an", video)
    scanned("scan", video, "--person", BOB, "--edl", tmp_path / "cuts.edl")
    ((name, start, length),) = clips_in(tmp_path / "cuts.edl", 25)
    assert name.startswith("a\ufffd002") and (start, length) == pytest.approx((60, 20), abs=2)


def test_what_has_changed_is_left_out_and_nothing_is_an_error(scanned, tmp_path):
    media = shutil.copytree(scanned.home / "media", tmp_path / "media")
    options = ("--index", tmp_path / "index", "--person", "Ada", "--edl", tmp_path / "cuts.edl")
    scanned("scan", media, "--index", tmp_path / "index")
    shutil.copy(media / "second.mkv", media / "first.mov")
    assert "first.mov: has changed or gone" in scanned("scan", *options, status=1).stderr
    assert len(clips_in(tmp_path / "cuts.edl", 25)) == 1
    assert "no video has such" in scanned.error("scan", media / "both.jpg", "--reel", tmp_path / "reel.mp4")
    assert "would be lost" in scanned.error("scan", media / "both.jpg", "--reel", media / "second.mkv")
    assert not (tmp_path / "reel.mp4").exists()


def test_blurred_copies_hide_the_others_and_draw_nothing(scanned, tmp_path):
    media = shutil.copytree(scanned.home / "media", tmp_path / "media")
    out = media / "to share"
    for _ in range(2):  # It replaces its own.
        scanned("scan", media, "--person", "Ada", "--blurred", out)
    assert sorted(file.name for file in out.iterdir()) == ["both.jpg", "first.mp4", "second.mp4"]
    assert streams_of(out / "first.mp4")[1]["codec_type"] == "audio"
    for copy, original, time in (
        (out / "both.jpg", media / "both.jpg", 0),
        (out / "first.mp4", media / "first.mov", 2.5),
    ):
        shown, change = (it := frame_of(copy, time)), np.abs(it - frame_of(original, time)).max(axis=2)
        assert np.quantile(change[:, :160], 0.999) < 30
        assert np.median(np.abs(np.diff(shown[60:130, 255:320], axis=1))) == 0 and change[60:130, 255:320].mean() > 10

    scanned("scan", media / "both.jpg", "--blurred", tmp_path / "one.png")
    assert np.abs(frame_of(tmp_path / "one.png", 0) - cv2.imread(str(media / "both.jpg"))).max() <= 2
    assert "takes a folder" in scanned.error("scan", media, "--blurred", tmp_path / "all.jpg", status=2)
    before = (media / "both.jpg").read_bytes()
    assert "uses that file already" in scanned("scan", media / "both.jpg", "--blurred", media, status=1).stderr
    assert (media / "both.jpg").read_bytes() == before
