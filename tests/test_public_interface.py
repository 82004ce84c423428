"""A program written against a release keeps working, so the record only ever grows."""

from surface import recorded, surface


def test_nothing_public_has_gone():
    assert recorded() - set(surface()) == set()


def test_everything_public_is_on_record():
    assert set(surface()) - recorded() == set(), "if it is meant to be, run python tests/surface.py"
