"""Which stage an error came from: the recogniser, or what was done to its transcript."""

from collections.abc import Hashable, Sequence

from msgspec.structs import replace

from clinfid.model.results import Error


def _identity(error: Error) -> Hashable:
    """Both stages are judged against one reference, so an error there is known by its place."""
    if error.type != "ADD" and error.reference:
        return error.reference.start, error.reference.end
    return frozenset(change.output.text.casefold() for change in error.changes if change.output)


def trace(transcript: Sequence[Error], output: Sequence[Error]) -> tuple[list[Error], list[Error]]:
    """The output's errors, marked inherited or introduced; and the transcript's errors that were repaired."""
    before, after = ({_identity(error) for error in errors} for errors in (transcript, output))
    marked = [replace(error, stage="inherited" if _identity(error) in before else "introduced") for error in output]
    return marked, [replace(error, stage="repaired") for error in transcript if _identity(error) not in after]
