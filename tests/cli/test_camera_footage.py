"""Cameras' sound and frame rates, in copies, reels and edit lists."""

import subprocess

import numpy as np
import pytest
from support.footage import ffmpeg

RATE = 8000


@pytest.fixture
def film(sample_media, tmp_path):
    """Two seconds of a face, with a mono track for each expression of the time."""

    def film(name, sounds, *options, rate=10):
        inputs = ["-loop", 1, "-framerate", rate, "-i", sample_media / "people/John Simm/1.jpg"]
        inputs += [word for sound in sounds for word in ("-f", "lavfi", "-i", f"aevalsrc='{sound}':s=44100")]
        maps = [word for i in range(len(sounds) + 1) for word in ("-map", i)]
        ffmpeg(*inputs, *maps, "-t", 2, "-s", "128x128", "-pix_fmt", "yuv420p", *options, tmp_path / name)
        return tmp_path / name

    return film


def tone(hertz, start=0):
    return f"sin(2*PI*{hertz}*t)/3*gte(t,{start})"


def tones_in(video, start, end):
    command = ["ffmpeg", "-v", "error", "-i", video, "-ac", "1", "-ar", str(RATE), "-f", "f32le", "-"]
    samples = np.frombuffer(subprocess.check_output(command), np.float32)[round(start * RATE) : round(end * RATE)]
    assert len(samples) == round((end - start) * RATE)
    levels = 2 * np.abs(np.fft.rfft(samples)) / len(samples)
    return [round(place / (end - start)) for place in np.flatnonzero(levels > 0.1)]


def test_sound_that_mp4_cannot_hold_is_encoded_anew_and_stays_in_step(l1face_sface, film, tmp_path):
    video = film("live.mov", [tone(1000, start=1)], "-c:a", "pcm_s16le")
    assert "without sound" not in l1face_sface("scan", video, "--blurred", tmp_path / "all").stderr
    assert [tones_in(tmp_path / "all/live.mp4", at, at + 0.05) for at in (0.93, 1.02, 1.9)] == [[], [1000], [1000]]
    l1face_sface("scan", video, "--from", 0.5, "--to", 1.5, "--video", tmp_path / "part.mp4")
    assert [tones_in(tmp_path / "part.mp4", at, at + 0.05) for at in (0.43, 0.52, 0.9)] == [[], [1000], [1000]]


@pytest.mark.parametrize("codec", ["pcm_s24le", "aac"])
def test_mono_tracks_are_mixed(l1face_sface, film, tmp_path, codec):
    video = film("camera.mov", ["0", tone(1000), "0", tone(400)], "-c:a", codec)
    for option in ("--reel", "--blurred"):
        l1face_sface("scan", video, option, out := tmp_path / f"{option[2:]}.mp4")
        assert tones_in(out, 0.5, 1.5) == [400, 1000], option


def test_another_language_is_not_mixed_in(l1face_sface, film, tmp_path):
    languages = ("-metadata:s:a:0", "language=eng", "-metadata:s:a:1", "language=fra")
    l1face_sface("scan", film("dubbed.mp4", [tone(400), tone(1000)], *languages), "--reel", tmp_path / "reel.mp4")
    assert tones_in(tmp_path / "reel.mp4", 0.5, 1.5) == [400]


@pytest.mark.parametrize(
    ("rate", "start", "listed", "event"),
    [
        ("100", "10:00:00:80", "50", "10:00:01:15 10:00:02:40"),
        ("120000/1001", "10:00:00:80", "59.94", "10:00:01:10 10:00:02:40"),
        ("120", "10:00:00:00", "60", "10:00:00:30 10:00:02:00"),
    ],
)
def test_high_rates_are_listed_at_a_half(l1face_sface, film, tmp_path, rate, start, listed, event):
    video = film("fast.mov", [], "-vf", "drawbox=t=fill:enable='lt(t,0.499)'", "-timecode", start, rate=rate)
    l1face_sface("scan", video, "--edl", tmp_path / "cuts.edl")
    text = (tmp_path / "cuts.edl").read_text()
    assert f"({listed} fps" in text and event in text, text
