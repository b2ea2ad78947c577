import pytest
from hypothesis import settings

from icc_app.cli import main

pytest_plugins = ["tests.support.browser_fixtures", "tests.support.feature_fixtures"]

settings.register_profile("quick", max_examples=30, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture
def command(capsys):
    """Run the command line in this process, for its status, output and errors."""

    def run(*words):
        status = main([str(word) for word in words])
        return (status, *capsys.readouterr())

    return run
