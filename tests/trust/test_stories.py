"""Long random sequences of scans, edits, undos, changes to files and templates, migrations and kills.

`./run crash` plays many more than CI. A seed plays the same steps again, though a kill may strike at another write.
"""

import os

import pytest

l1face = pytest.importorskip("l1face", reason="./run test builds it")
pytest.register_assert_rewrite("story")
from story import Story  # noqa: E402

pytestmark = pytest.mark.integration

# Story 3 prunes a face that has given another its name.
SEEDS = range(int(os.environ.get("L1FACE_ROUNDS", 0)) // 25) or (0, 3)
STEPS = 50


@pytest.mark.filterwarnings("ignore::l1face.InputWarning")
@pytest.mark.parametrize("seed", SEEDS)
def test_everyone_agrees_and_nothing_said_is_lost(seed, l1face_sface, test_models, sample_media, faults, tmp_path):
    photos = sorted(sample_media.glob("people/John */*.jpg")) + sorted(sample_media.glob("photos/s[aih]*.jpg"))
    packs = [(pack, l1face.Models(pack, test_models)) for pack in ("sface", test_models / "sface_floats.json")]
    story = Story(seed, l1face_sface, tmp_path, photos, packs, faults)
    try:
        for _ in range(STEPS):
            story.step()
    finally:
        print(*story.log, sep="\n")
        story.close()
