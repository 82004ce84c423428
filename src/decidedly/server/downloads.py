"""Keeps downloads out of requests. One can take gigabytes, and any client could start it."""

from collections.abc import Iterator
from contextlib import contextmanager

from decidedly.encoders.files import MULTILINGUAL_ENCODER
from decidedly.errors import ModelError
from decidedly.hub.cache import is_downloaded
from decidedly.hub.downloads import refusing_downloads
from decidedly.hub.revisions import DEFAULT_ENCODER
from decidedly.models.menu_encoder import MenuEncoders
from decidedly.models.resolving import ResolvedModel
from decidedly.models.versions import short_name


@contextmanager
def no_more_downloads(model: ResolvedModel) -> Iterator[None]:
    """Fetch the small encoder that the model may need later, and refuse all else in the block."""
    reads_menus = model.back_end.embedded or model.back_end.read_here
    if reads_menus and not is_downloaded(DEFAULT_ENCODER):
        MenuEncoders()()
    with refusing_downloads(_not_on_machine):
        yield


def _not_on_machine(repo: str) -> ModelError:
    kind = "embed" if repo in (DEFAULT_ENCODER, MULTILINGUAL_ENCODER) else "local"
    name = short_name(f"{kind}:{repo}")
    return ModelError(
        f"The server lacks {name}, and downloads nothing during a request. "
        f"Run `decidedly models fetch {name}` on its machine."
    )
