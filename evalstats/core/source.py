"""Where results came from."""

from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path


@dataclass(frozen=True)
class Source:
    layout: str  # in words, such as "wide table" or "Weka Experimenter results"
    paths: tuple[Path, ...] = ()  # absolute; no output may overwrite these

    @property
    def datasets_are_declared(self) -> bool:
        """Whether the user said which data set each row is in, if there are several."""
        return True


def fingerprint(parts: Iterable[bytes | memoryview]) -> str:
    """A short digest that is the same for the same content on any machine."""
    digest = sha256()
    for part in parts:
        digest.update(memoryview(part).nbytes.to_bytes(8, "little"))
        digest.update(part)
    return digest.hexdigest()[:16]
