from tests.app.conftest import command  # noqa: F401
