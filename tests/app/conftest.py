import pytest

from icc_app.cli import main


@pytest.fixture
def command(capsys):
    """Run the command line in this process, for its status, output and errors."""

    def run(*words):
        status = main([str(word) for word in words])
        return (status, *capsys.readouterr())

    return run
