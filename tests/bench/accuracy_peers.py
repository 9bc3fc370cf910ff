"""Prints today's accuracy: every test of judge.py, and the composed scenes, with each pack.

`./run accuracy` sets this script up. L1FACE_BIN names the program.
"""

import argparse
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import mean

import albums
from judging import JUDGED, PACKS, Figures, judge, name_among_many, score_scene
from scan_peers import seed_range
from scan_runs import scene
from shared_data import SHARED, exit_without
from tables import print_table

ALL_PACKS = PACKS | {"dlib": Path("dlib")}


def measure(test: str, pack: str, seeds: range) -> Figures:
    if test in JUDGED:
        verb, folder = JUDGED[test]
        return judge(verb, SHARED / "data" / folder, ALL_PACKS[pack])
    if test in ("families", "ages"):
        return (albums.ages if test == "ages" else albums.families)(SHARED / "data" / test, ALL_PACKS[pack])
    if test == "thousand":
        return name_among_many(SHARED / "data/lfw", ALL_PACKS[pack])
    scores = [score_scene(scene(seed), ALL_PACKS[pack]) for seed in seeds]
    return {key: mean(score[key] for score in scores) for key in scores[0]}


def main() -> None:
    tests = [*JUDGED, "families", "ages", "thousand", "scenes"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=tests, default=tests, help="the tests to run")
    parser.add_argument("--packs", nargs="+", choices=ALL_PACKS, default=list(PACKS))
    parser.add_argument("--seeds", type=seed_range, default=range(1, 6), help="the scenes (default: 1-5)")
    arguments = parser.parse_args()
    exit_without(
        "tools/judge.py",
        "tools/scene.py",
        "data/lfw",
        "data/cfp",
        "data/alone",
        "data/series",
        "data/families",
        "data/ages",
        "data/wider",
        "data/models",
    )

    for test in arguments.only:
        for seed in arguments.seeds if test == "scenes" else ():
            scene(seed)
        with ThreadPoolExecutor() as pool:
            runs = {pack: pool.submit(measure, test, pack, arguments.seeds) for pack in arguments.packs}
        figures = {pack: run.result() for pack, run in runs.items()}
        header = ["pack", *(key.replace("_", " ") for key in figures[arguments.packs[0]])]
        print_table(test, header, [[pack, *(f"{it:.3f}" for it in row.values())] for pack, row in figures.items()])


if __name__ == "__main__":
    main()
