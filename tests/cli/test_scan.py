"""The verb scan: its table, its files, and what it does with bad ones."""

import json
import os
import shutil
import signal
import subprocess
import time

import pytest
from support.footage import ffmpeg


@pytest.fixture(scope="module")
def original_clip(sample_media, tmp_path_factory):
    """Half a second of nobody, then one face until 2 s, at 10 frames a second."""
    file = tmp_path_factory.mktemp("clip") / "clip.mp4"
    picture = "crop=626:626:0:120,scale=192:192,drawbox=t=fill:enable='lt(t,0.45)',format=yuv420p"
    photo = sample_media / "photos/obama-speaking.jpg"
    ffmpeg("-loop", 1, "-r", 10, "-i", photo, "-t", 2, "-vf", picture, "-g", 1, "-movflags", "+faststart", file)
    return file


@pytest.fixture
def clip(original_clip, tmp_path):
    return tmp_path / shutil.copy(original_clip, tmp_path)


def test_without_a_gallery_it_lists_strangers(l1face_sface, clip):
    header, row = l1face_sface("scan", clip.name, cwd=clip.parent).stdout.splitlines()
    assert header.split() == ["FILE", "WHO", "FROM", "TO", "SCORE"]
    assert row.split() == ["clip.mp4", "unknown", "1", "0:00.50", "0:02.00", "-"]
    assert not (l1face_sface.home / ".local").exists()


def test_blur_unknown_hides_a_face_until_it_is_enrolled(l1face_sface, clip, sample_media):
    def faces_left():
        copy = clip.with_name("copy.mp4")
        l1face_sface("scan", clip, "--video", copy, "--blur-unknown")
        frames = l1face_sface("scan", copy, "--jsonl", "-").stdout.splitlines()
        return sum(len(json.loads(frame)["faces"]) for frame in frames)

    assert faces_left() == 0
    l1face_sface("enroll", "--name", "Barack", sample_media / "people/Barack Obama/1.jpg")
    assert faces_left() == 15
    assert "--video" in l1face_sface("scan", clip, "--blur-unknown", status=2).stderr


def test_json_lines_hold_every_frame_whatever_the_names(l1face_sface, clip, sample_media):
    name = 'Zoë "李" \\ Ж'
    l1face_sface("enroll", "--name", name, sample_media / "people/Barack Obama/1.jpg")
    odd = clip.rename(clip.with_name(os.fsdecode(b'http:a"\n\xff.mp4')))
    output = l1face_sface("scan", odd.name, "--jsonl", "-", cwd=odd.parent).stdout
    frames = [json.loads(line) for line in output.splitlines()]
    assert [(frame["frame"], frame["time"]) for frame in frames] == [(i, i / 10) for i in range(20)]
    assert frames[0] == {"source": 'http:a"\n\ufffd.mp4', "frame": 0, "time": 0, "faces": []}
    (face,) = frames[-1]["faces"]
    assert face.keys() == {"track", "box", "name", "score"}
    assert face["name"] == name


def test_a_photo_is_one_frame_and_the_threshold_decides(l1face_sface, sample_media):
    l1face_sface("enroll", sample_media / "people/Barack Obama/1.jpg", "--name", "Obama")
    scan = ("scan", sample_media / "photos/obama-speaking.jpg", "--jsonl", "-")
    assert json.loads(l1face_sface(*scan).stdout)["faces"][0]["name"] == "Obama"
    stranger = json.loads(l1face_sface(*scan, "--threshold", 0.999).stdout)["faces"][0]
    assert (stranger["name"], stranger["unknown"]) == (None, 1)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "no such file"),
        (lambda _: b"", "empty"),
        (lambda _: b"Dear diary,\n" * 99, "not a video"),
        (lambda video: video[:200], "cut short"),
    ],
)
def test_a_bad_file_gets_one_line_and_changes_nothing(l1face_sface, clip, content, cause):
    bad, kept = clip.with_name("bad.mp4"), clip.with_name("kept.jsonl")
    if content:
        bad.write_bytes(content(clip.read_bytes()))
    kept.write_text("an earlier result")
    before = sorted(clip.parent.iterdir())
    for outputs in (["--jsonl", kept], ["--video", clip.with_name("out.mp4")]):
        assert f"{bad}: " in (line := l1face_sface.error("scan", bad, *outputs))
        assert cause in line
    assert sorted(clip.parent.iterdir()) == before
    assert kept.read_text() == "an earlier result"


def test_bad_files_do_not_stop_the_rest(l1face_sface, clip):
    cut = clip.with_name("cut.mp4")
    cut.write_bytes(clip.read_bytes()[: clip.stat().st_size // 2])
    result = l1face_sface("scan", "missing.mp4", cut, clip, status=1)
    assert [row.split()[0] for row in result.stdout.splitlines()[1:]] == [str(cut), str(clip)]
    assert "cut.mp4: the video is cut short; reading stopped at 0:01" in result.stderr


def test_an_output_never_replaces_an_input(l1face_sface, clip):
    content = clip.read_bytes()
    (link := clip.with_name("link.mp4")).symlink_to(clip)
    other, new = shutil.copy(clip, clip.with_name("other.mp4")), clip.with_name("new.mp4")
    for outputs in (["--video", link], ["--jsonl", clip], ["--jsonl", other], ["--jsonl", new, "--video", new]):
        assert "choose another output" in l1face_sface.error("scan", clip, *outputs)
    assert clip.read_bytes() == other.read_bytes() == content


def test_a_misspelt_gallery_is_not_taken_for_an_empty_one(l1face_sface, clip):
    assert "galery.db: no such file" in l1face_sface.error("scan", clip, "--gallery", "galery.db")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGPIPE])
def test_an_interrupted_scan_leaves_no_file(l1face_sface, clip, stop):
    long = clip.with_name("long.mp4")
    ffmpeg("-stream_loop", 200, "-i", clip, "-c", "copy", long)
    command = l1face_sface.command("scan", long, "--jsonl", clip.with_name("out"), "--video", clip.with_name("out.mp4"))
    with subprocess.Popen(command, env=l1face_sface.env, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        while process.poll() is None and not list(clip.parent.glob(".*.part")):
            time.sleep(0.01)
        process.send_signal(stop)
        assert process.communicate(timeout=120)[1] == b""
    assert process.returncode == -stop
    assert sorted(clip.parent.iterdir()) == [clip, long]


@pytest.mark.parametrize(
    "arguments", [[], ["a", "--threshold", "nan"], ["a", "--threads", "0"], ["a", "b", "--video", "c.mp4"], ["a", "-x"]]
)
def test_wrong_usage_exits_with_2(l1face, arguments):
    assert "l1face scan --help" in l1face.error("scan", *arguments, status=2)
