import pytest
from run_samples import cli


@pytest.fixture
def call(capsys):
    """Runs a command in this process, and gives its exit status, its output and its messages."""

    def call(*arguments):
        return cli(*arguments), *capsys.readouterr()

    return call
