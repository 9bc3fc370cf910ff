"""The short form of `./run bench scale --only soak`. It holds the heap, and leaves speed to the benchmark."""

import subprocess


def test_the_heap_stays_flat_as_faces_come_and_go(binary, test_models, sample_media, tmp_path):
    photos = [sample_media / f"photos/{name}.jpg" for name in ("simm", "salley", "shimkus")]
    command = [binary.with_name("soak"), test_models, "20000", tmp_path / "visits", *photos]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
