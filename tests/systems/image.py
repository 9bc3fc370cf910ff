"""Follows a Dockerfile's steps in minimal systems, with no engine. It knows only the steps that ours uses."""

import json
import re
import shutil
from dataclasses import dataclass, field
from pathlib import Path

from systems.minimal import MinimalSystem


@dataclass
class Image:
    system: MinimalSystem
    user: str = "0"
    entry_point: list[str] = field(default_factory=list)


def build_image(dockerfile: Path, folder: Path) -> Image:
    """Returns the last stage."""
    stages: dict[str, Image] = {}
    for line in re.findall(r"^[A-Z].*", dockerfile.read_text().replace("\\\n", ""), re.M):
        step, rest = line.split(maxsplit=1)
        match [step, *rest.split()]:
            case ["FROM", base, *alias]:
                name = alias[-1] if alias else "last"
                release = base.removeprefix("debian:").removesuffix("-slim")
                image = stages[name] = Image(MinimalSystem.install(release, folder / name))
            case ["COPY", ".", target]:
                image.system.add_source(target)
            case ["COPY", stage, source, target]:
                shutil.copy(stages[stage.removeprefix("--from=")].system.path(source), image.system.path(target))
            case ["RUN", *_]:
                image.system.run(rest)
            case ["ENV", setting]:
                image.system.env.update([setting.partition("=")[::2]])
            case ["USER", user]:
                image.user = user
            case ["ENTRYPOINT", *_]:
                image.entry_point = json.loads(rest)
            case ["VOLUME" | "EXPOSE" | "CMD", *_]:  # The compose file says these again.
                pass
            case _:
                raise ValueError(f"{dockerfile}: this step is not known: {line}")
    return image
