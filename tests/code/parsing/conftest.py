from pathlib import Path
from typing import NamedTuple

import pytest

from aletheia.code.languages import language_of
from aletheia.text.decoding import to_source

SAMPLES = Path(__file__).parents[3] / "fixtures" / "languages"


class Sample(NamedTuple):
    path: Path
    language: str
    source: bytes


@pytest.fixture(
    params=sorted(path for path in SAMPLES.iterdir() if language_of(path.name)),
    ids=lambda path: path.name,
)
def sample(request):
    path = request.param
    return Sample(path, language_of(path.name).name, to_source(path.read_bytes()))
