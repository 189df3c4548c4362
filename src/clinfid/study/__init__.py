"""Measuring the product against people's labels."""

from importlib.util import find_spec

from clinfid.model.faults import InputError


def need_statistics() -> None:
    """Called before the work, so that a missing extra is named at once."""
    if find_spec("sklearn") is None:
        raise InputError("this command needs an extra: pip install 'clinfid[study]'")
