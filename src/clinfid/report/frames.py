"""Results as pandas data frames."""

from collections.abc import Iterable
from types import ModuleType
from typing import TYPE_CHECKING, cast

from clinfid.model.results import Result
from clinfid.report.errors import WIDTHS, error_row
from clinfid.report.records import case_row
from clinfid.runs.store import Scored

if TYPE_CHECKING:
    from pandas import DataFrame

Results = Result | Iterable[Result] | Iterable[Scored]
"""One result, many, or a saved run."""


def _pandas() -> ModuleType:
    try:
        import pandas
    except ModuleNotFoundError:
        raise ModuleNotFoundError('data frames need pandas: pip install "clinfid[frames]"') from None
    return pandas


def _results(given: Results) -> Iterable[Result]:
    return [given] if isinstance(given, Result) else (one.result if isinstance(one, Scored) else one for one in given)


def cases_frame(results: Results) -> "DataFrame":
    """One row a case, with its scores."""
    return cast("DataFrame", _pandas().DataFrame(map(case_row, _results(results))))


def errors_frame(results: Results) -> "DataFrame":
    """One row an error."""
    rows = [error_row(result, error) for result in _results(results) for error in result.errors]
    # An error's id takes the reference, which a result does not hold.
    return cast("DataFrame", _pandas().DataFrame(rows, columns=None if rows else list(WIDTHS)).drop(columns="error"))
