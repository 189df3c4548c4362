"""Where an error came from: which stage, and which moment of the recording."""

from collections.abc import Hashable, Sequence

from msgspec.structs import replace

from clinfid.model.results import Case, Error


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


def place_in_recording(error: Error, case: Case) -> Error:
    """The error with the time and speaker of the segments that it quotes, where the files give them."""
    for quote, segments in ((error.reference, case.reference_segments), (error.output, case.output_segments)):
        if quote and (spoken := [s for s in segments if s.start < quote.end and quote.start < s.end]):
            times = [time for segment in spoken for time in segment.seconds or ()]
            return replace(error, seconds=(min(times), max(times)) if times else None, speaker=spoken[0].speaker)
    return error
