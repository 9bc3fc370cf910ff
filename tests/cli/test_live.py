"""The verb live without its window, on files, on cameras served on loopback, and on a fake webcam."""

import contextlib
import fcntl
import json
import os
import signal
import subprocess
import threading
import time
from datetime import datetime
from pathlib import Path

import pytest
from support.stream_servers import FileCamera, MjpegCamera, RedirectingCamera, RtspCamera, UdpCamera, ffmpeg_output

PATIENCE = 60
FACE = "crop=626:626:0:120,scale=192:192"
RATE = 10


class Live:
    """A running `l1face live --headless`, whose lines can be waited for."""

    def __init__(self, program, *arguments, env=None):
        command = program.command("live", "--headless", *arguments)
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        self.process = subprocess.Popen(command, env=program.env | (env or {}), **pipes)
        self.output, self.log = [], []
        self.changed = threading.Condition()
        self.readers = [
            threading.Thread(target=self.read, args=pair)
            for pair in ((self.process.stdout, self.output), (self.process.stderr, self.log))
        ]
        for reader in self.readers:
            reader.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop(signal.SIGKILL)

    def read(self, pipe, lines):
        with pipe:
            for line in pipe:
                with self.changed:
                    lines.append(line)
                    self.changed.notify_all()

    def events(self, source=None):
        events = map(json.loads, self.output)
        return [(event["event"], event["name"]) for event in events if source in (None, event["source"])]

    def wait(self, condition):
        with self.changed:
            assert self.changed.wait_for(condition, PATIENCE), (self.output, self.log)

    def wait_for_log(self, text):
        self.wait(lambda: any(text in line for line in self.log))

    def stop(self, how=signal.SIGINT):
        self.process.send_signal(how)
        status = self.process.wait(PATIENCE)
        for reader in self.readers:
            reader.join()
        return status


def visits(count, name="Obama"):
    """The events up to someone's arriving for the `count`th time."""
    return ([("arrive", name), ("leave", name)] * count)[:-1]


@pytest.fixture(scope="module")
def photo(sample_media):
    return sample_media / "photos/obama-speaking.jpg"


@pytest.fixture(scope="module")
def footage(photo):
    return ("-loop", 1, "-r", RATE, "-i", photo, "-t", 1, "-vf", FACE)


@pytest.fixture(scope="module")
def jpegs(footage):
    return MjpegCamera.encode(*footage)


@pytest.fixture(scope="module")
def h264(footage):
    return RtspCamera.encode(*footage)


@pytest.fixture(scope="module")
def clip(photo, tmp_path_factory):
    """Two seconds of one face, with reordered frames."""
    file = tmp_path_factory.mktemp("clip") / "clip.mkv"
    video = ("-loop", 1, "-r", RATE, "-i", photo, "-t", 2, "-vf", FACE + ",format=yuv420p", "-g", 5, "-bf", 2)
    file.write_bytes(ffmpeg_output(*video, "-f", "matroska"))
    return file


@pytest.fixture
def enrolled(l1face_sface, sample_media):
    l1face_sface("enroll", "--name", "Obama", sample_media / "people/Barack Obama/1.jpg")
    return l1face_sface


@pytest.fixture(scope="module")
def fake_camera(tmp_path_factory):
    library = tmp_path_factory.mktemp("camera") / "fake_camera.so"
    subprocess.run(["c++", "-shared", "-fPIC", "-o", library, Path(__file__).with_name("fake_camera.cpp")], check=True)
    return str(library)


def test_a_file_is_played_to_its_end(enrolled, clip, tmp_path):
    (frames_file := tmp_path / "frames.jsonl").write_text("an earlier result\n")
    result = enrolled("live", clip, "--headless", "--jsonl", frames_file)
    arrive, leave = map(json.loads, result.stdout.splitlines())
    assert arrive.keys() == {"event", "source", "name", "score", "time", "clock", "visit", "box"}
    assert (arrive["event"], arrive["source"], arrive["name"]) == ("arrive", str(clip), "Obama")
    assert (leave["event"], leave["time"]) == ("leave", 1.9)
    assert leave["stay"] == pytest.approx(leave["time"] - arrive["time"])
    assert datetime.fromisoformat(arrive["clock"]) < datetime.fromisoformat(leave["clock"])

    frames = [json.loads(line) for line in frames_file.read_text().splitlines()]
    times = [frame["time"] for frame in frames]
    assert [frame["frame"] for frame in frames] == list(range(len(frames)))
    assert times == sorted(set(times) & {i / RATE for i in range(20)})
    assert frames[-1]["faces"][0]["name"] == "Obama"


def test_frames_limits_each_source(l1face_sface, jpegs):
    with MjpegCamera(jpegs, RATE) as camera:
        output = l1face_sface("live", camera.address(), camera.address(), "--headless", "--frames", 3, "--jsonl", "-")
    sources = sorted(json.loads(line)["source"] for line in output.stdout.splitlines())
    assert sources == [camera.address()] * 3 + [camera.address() + " (2)"] * 3


@pytest.mark.concurrent
def test_lost_streams_come_back_while_another_goes_on(enrolled, jpegs, h264):
    with contextlib.ExitStack() as stack:
        steady, *troubled = map(
            stack.enter_context, [MjpegCamera(jpegs, RATE), MjpegCamera(jpegs, RATE), RtspCamera(h264, RATE)]
        )
        live = stack.enter_context(Live(enrolled, *(camera.address() for camera in [steady, *troubled])))

        def wait_for(events):
            live.wait(lambda: all(live.events(camera.address()) == events for camera in troubled))

        wait_for(visits(1))
        for camera in troubled:
            camera.kill()
        wait_for(visits(2)[:-1])
        for camera in troubled:
            live.wait_for_log(f"{camera.address()}: the connection failed (Connection refused), retrying; check")
        for camera in troubled:
            camera.start()
        wait_for(visits(2))

        for camera in troubled:
            camera.go_silent()
        wait_for(visits(3))
        for camera in troubled:
            live.wait_for_log(f"{camera.address()}: no video is coming")
            live.wait_for_log(f"{camera.address()}: the server sends nothing, retrying")
        assert live.events(steady.address()) == visits(1)


def test_a_stream_too_heavy_to_decode_gets_advice(l1face_sface):
    frames = RtspCamera.encode("-f", "lavfi", "-i", "color=size=3840x2160:rate=30:duration=0.5")
    with RtspCamera(frames, rate=5000) as camera, Live(l1face_sface, camera.address()) as live:
        live.wait_for_log("jumps to key frames; use the camera's substream")


def test_a_file_that_is_cut_short_plays_as_far_as_it_goes(l1face_sface, footage, tmp_path):
    whole, cut = tmp_path / "whole.mp4", tmp_path / "cut.mp4"
    subprocess.run(
        ["ffmpeg", "-v", "error", *map(str, footage), "-g", "1", "-movflags", "+faststart", whole], check=True
    )
    cut.write_bytes(whole.read_bytes()[: whole.stat().st_size // 2])
    result = l1face_sface("live", cut, "--headless", "--jsonl", "-", status=1)
    assert json.loads(result.stdout.splitlines()[-1])["faces"]
    assert result.stderr == f"l1face: {cut}: the video is cut short\n"


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_it_with_leave_events(enrolled, jpegs, stop):
    with MjpegCamera(jpegs, RATE) as camera, Live(enrolled, camera.address()) as live:
        live.wait(live.events)
        assert live.stop(stop) == -stop
    assert (live.events(), live.log) == ([("arrive", "Obama"), ("leave", "Obama")], [])


@pytest.mark.concurrent
def test_an_enrolment_elsewhere_shows_and_strangers_leave_no_file(l1face_sface, sample_media, jpegs):
    with MjpegCamera(jpegs, RATE) as camera, Live(l1face_sface, camera.address()) as live:
        live.wait(lambda: live.events() == [("arrive", None)])
        assert json.loads(live.output[0])["unknown"] == 1
        assert not (l1face_sface.home / ".local").exists()
        for name, photo in (("Simm", "John Simm/1.jpg"), ("Zoë", "Barack Obama/1.jpg")):
            l1face_sface("enroll", "--name", name, sample_media / "people" / photo)
        live.wait(lambda: ("arrive", "Zoë") in live.events())


def test_passwords_are_used_but_never_shown(enrolled, jpegs, h264, tmp_path):
    login, frames = "ada:hunter2", tmp_path / "frames.jsonl"
    with MjpegCamera(jpegs, RATE, login) as http, RtspCamera(h264, RATE, login) as rtsp:
        (address_file := tmp_path / "door.url").write_text(rtsp.address(login) + "\n")
        good = [http.address(login) + "?token=hunter3&size=2", f"@{address_file}"]
        wrong = [camera.address("ada:hunter4") for camera in (http, rtsp)]
        with Live(enrolled, *good, *wrong, "--jsonl", frames) as live:
            live.wait(lambda: live.events(http.address() + "?token=***&size=2") and live.events(rtsp.address()))
            live.wait(lambda: sum("access was refused, retrying; check the user" in line for line in live.log) == 2)
    assert "hunter" not in "".join([*live.output, *live.log, frames.read_text()])


@pytest.mark.parametrize(
    ("code", "pixels", "stride"), [("MJPG", None, 0), ("YUYV", "yuyv422", 400), ("UYVY", "uyvy422", 400)]
)
def test_a_webcam_is_read_and_can_be_plugged_in_again(
    enrolled, fake_camera, photo, jpegs, tmp_path, code, pixels, stride
):
    padded = ("-i", photo, "-vf", FACE + ",pad=200:192", "-pix_fmt", pixels, "-f", "rawvideo")
    (frame := tmp_path / "frame").write_bytes(ffmpeg_output(*padded) if pixels else jpegs[0])
    env = {"LD_PRELOAD": fake_camera, "FAKE_CAMERA": f"{code} 192 192 {stride}", "FAKE_CAMERA_FRAME": str(frame)}
    with Live(enrolled, "/dev/zero", env=env) as live:
        live.wait(lambda: live.events() == visits(1))
        unplugged = frame.rename(tmp_path / "unplugged")
        live.wait_for_log("/dev/zero: no such camera, retrying")
        live.wait(lambda: live.events() == visits(2)[:-1])
        unplugged.rename(frame)
        live.wait(lambda: live.events() == visits(2))


@pytest.mark.parametrize(
    ("driver", "code"),
    [("uvcvideo", "NV12"), ("uvcvideo", "YU12"), ("planar", "NV12"), ("planar", "NM12"), ("planar", "YM12")],
)
def test_a_webcam_with_planes_is_read(enrolled, fake_camera, photo, tmp_path, driver, code):
    pixels = "nv12" if code.startswith("N") else "yuv420p"
    padded = ("-i", photo, "-vf", FACE + ",pad=200:192", "-pix_fmt", pixels, "-f", "rawvideo")
    (frame := tmp_path / "frame").write_bytes(ffmpeg_output(*padded))
    env = {"LD_PRELOAD": fake_camera, "FAKE_CAMERA": f"{code} 192 192 200", "FAKE_CAMERA_FRAME": str(frame)}
    with Live(enrolled, "/dev/zero", env=env | {"FAKE_CAMERA_DRIVER": driver}) as live:
        live.wait(lambda: live.events() == visits(1))


def test_a_ribbon_camera_gets_a_command_that_streams_it(l1face_sface, fake_camera):
    env = {"LD_PRELOAD": fake_camera, "FAKE_CAMERA_DRIVER": "unicam", "FAKE_CAMERA_FRAME": __file__}
    assert "rpicam-vid" in l1face_sface.error("live", "/dev/zero", "--headless", env=env)


def test_a_refused_password_is_not_tried_again_soon(l1face_sface, h264):
    with RtspCamera(h264, RATE, "ada:right") as locking, RtspCamera(h264, RATE) as witness:
        with Live(l1face_sface, locking.address("ada:wrong"), witness.address()) as live:
            live.wait_for_log("The next try is minutes away")
            live.wait(live.events)
            witness.go_silent()  # By the time that this one is given up, the usual waits would allow four tries.
            live.wait_for_log("the server sends nothing")
        assert locking.connections == 1


@pytest.fixture(params=["https", "rtsps"])
def guarded(request, jpegs, h264):
    return MjpegCamera(jpegs, RATE, "ada:hunter") if request.param == "https" else RtspCamera(h264, RATE, "ada:hunter")


@pytest.mark.parametrize("fault", ["unknown signer", "another's name"])
def test_a_camera_whose_certificate_fails_hears_nothing(enrolled, guarded, tmp_path, fault):
    if fault == "unknown signer":
        guarded.secured(tmp_path / "camera.crt")
    else:
        guarded.secured(tmp_path / "camera.crt", "DNS:another.invalid")
        enrolled.env["CURL_CA_BUNDLE"] = enrolled.env["REQUESTS_CA_BUNDLE"] = str(tmp_path / "camera.crt")
    with guarded, Live(enrolled, guarded.address("ada:hunter")) as live:
        live.wait_for_log("--trust-any-certificate")
    assert guarded.connections > 0 and guarded.requests == []


@pytest.mark.concurrent
@pytest.mark.parametrize("trust", ["this", "any"])
def test_a_trusted_camera_is_read_again_after_a_restart(enrolled, guarded, tmp_path, trust):
    if trust == "this":
        enrolled.env["REQUESTS_CA_BUNDLE"] = str(tmp_path / "camera.crt")
    flags = ["--trust-any-certificate"] * (trust == "any")
    with guarded.secured(tmp_path / "camera.crt"), Live(enrolled, guarded.address("ada:hunter"), *flags) as live:
        live.wait(lambda: live.events() == visits(1))
        guarded.kill()
        live.wait(lambda: live.log)  # A loss that is mended at once may go unreported.
        guarded.start()
        live.wait_for_log("running again")


@pytest.mark.parametrize("scheme", ["rtsp", "rtsps"])
def test_a_redirect_does_not_get_round_the_check(enrolled, h264, tmp_path, scheme):
    enrolled.env["REQUESTS_CA_BUNDLE"] = str(tmp_path / "first.crt")
    first, second = RedirectingCamera(h264, RATE), RtspCamera(h264, RATE).secured(tmp_path / "second.crt")
    with first.secured(tmp_path / "first.crt") if scheme == "rtsps" else first, second:
        first.target = second.address()
        with Live(enrolled, first.address("ada:hunter")) as live:
            live.wait(lambda: live.log)
    assert first.requests and second.requests == []


def test_a_camera_that_insists_on_udp_is_read(enrolled, h264):
    with UdpCamera(h264, RATE) as camera, Live(enrolled, camera.address()) as live:
        live.wait(lambda: live.events() == visits(1))


def test_the_flv_of_nginx_is_read(enrolled, photo):
    video = ("-loop", 1, "-r", RATE, "-i", photo, "-t", 20, "-vf", FACE + ",format=yuv420p", "-c:v", "libx264")
    flv = ffmpeg_output(*video, "-g", 5, "-f", "flv").replace(b"onMetaData\x08", b"onMetaData\x03", 1)
    flv = flv[:49] + b"NGINX RTMP" + flv[59:]  # Where FFmpeg looks for that server's name.
    pieces = [flv[at : at + 2000] for at in range(0, len(flv), 2000)]
    with FileCamera(pieces, RATE) as camera, Live(enrolled, camera.address()) as live:
        live.wait(lambda: visits(1)[0] in live.events())


def test_people_leave_when_nothing_decodes_any_more(enrolled, jpegs):
    frames = jpegs * 2 + [b"\xff\xd8 scrambled \xff\xd9"] * 1000
    with MjpegCamera(frames, RATE) as camera, Live(enrolled, camera.address()) as live:
        live.wait_for_log("the video cannot be decoded")
        live.wait(lambda: live.events() == visits(2)[:-1])


def test_a_camera_with_a_frame_every_three_seconds_reports_an_arrival(enrolled, jpegs):
    with MjpegCamera(jpegs, 1 / 3) as camera, Live(enrolled, camera.address()) as live:
        live.wait(lambda: live.events() == visits(1))
    assert live.log == []


def test_a_stuck_reader_does_not_outlast_sigterm(l1face_sface, jpegs):
    reader, writer = os.pipe()
    size = fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, 4096)
    os.write(writer, bytes(size))
    with MjpegCamera(jpegs, RATE) as camera, open(reader), open(writer, "w") as full:
        command = l1face_sface.command("live", "--headless", camera.address(), "--jsonl", "-")
        with subprocess.Popen(command, env=l1face_sface.env, stdout=full) as process:
            try:
                while not camera.began or time.monotonic() < camera.began + 1:
                    assert process.poll() is None
                    time.sleep(0.1)
                process.terminate()
                assert process.wait(PATIENCE) == -signal.SIGTERM
            finally:
                process.kill()


@pytest.mark.parametrize(
    ("code", "cause"),
    [("BUSY", "busy; close the program"), ("DENY", "usermod -aG video"), ("GREY", "none of MJPEG, NV12")],
)
def test_an_unusable_webcam_gets_advice(l1face_sface, fake_camera, code, cause):
    env = {"LD_PRELOAD": fake_camera, "FAKE_CAMERA": f"{code} 192 192 0", "FAKE_CAMERA_FRAME": __file__}
    assert cause in l1face_sface.error("live", "/dev/zero", "--headless", env=env)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("9999", "camera 9999: no such camera; plug one in"),
        ("/dev/null", "/dev/null: not a camera"),
        (__file__, "not a video"),
        ("missing.mp4", "missing.mp4: no such file"),
        ("@missing.url", "missing.url: no such file"),
        (f"@{__file__}", __file__),
        ("ada:hunter2@camera/video", "camera/video: no such file"),
    ],
)
def test_a_bad_source_gets_one_line_and_changes_nothing(l1face_sface, tmp_path, source, cause):
    (kept := tmp_path / "kept.jsonl").write_text("an earlier result")
    line = l1face_sface.error("live", source, "--headless", "--jsonl", kept)
    assert cause in line
    assert "hunter" not in line
    assert kept.read_text() == "an earlier result"


def test_an_output_never_replaces_a_source(l1face_sface, clip, tmp_path):
    (address_file := tmp_path / "clip.url").write_text(str(clip))
    for output in (clip, address_file):
        assert "choose another output" in l1face_sface.error(
            "live", f"@{address_file}", "--headless", "--jsonl", output
        )


def test_a_full_disk_ends_the_run(l1face_sface, clip):
    assert "/dev/full: cannot write" in l1face_sface.error("live", clip, "--headless", "--jsonl", "/dev/full")


def test_window_options_are_refused_without_the_window(l1face, clip):
    assert "need the window" in l1face.error("live", clip, "--headless", "--blur-unknown", status=2)


def test_one_cameras_error_leaves_the_others_running(enrolled, jpegs, sample_media):
    crowd = MjpegCamera.encode(
        "-loop", 1, "-i", sample_media / "photos/simm.jpg", "-vf", "scale=56:56,tile=50x44", "-frames:v", 1
    )
    with (
        MjpegCamera(jpegs, RATE) as good,
        MjpegCamera(crowd, 1) as bad,
        Live(enrolled, good.address(), bad.address()) as live,
    ):
        live.wait_for_log(f"{bad.address()}: over the limit of 2000 faces")
        live.wait(lambda: live.events() == visits(1))
        good.go_silent()
        live.wait(lambda: live.events() == visits(2))


def test_nobody_in_a_replaced_gallery_is_taken_for_whoever_had_their_id(l1face_sface, sample_media, jpegs, tmp_path):
    gallery, replacement = tmp_path / "gallery.db", tmp_path / "replacement.db"
    l1face_sface("enroll", "--name", "Obama", sample_media / "people/Barack Obama/1.jpg", "--gallery", gallery)
    l1face_sface("enroll", "--name", "Simm", sample_media / "people/John Simm/1.jpg", "--gallery", replacement)
    with MjpegCamera(jpegs, RATE) as camera, Live(l1face_sface, camera.address(), "--gallery", gallery) as live:
        live.wait(live.events)
        replacement.rename(gallery)
        live.wait(lambda: len(live.events()) > 2)
        assert live.events() == [("arrive", "Obama"), ("leave", "Obama"), ("arrive", None)]
