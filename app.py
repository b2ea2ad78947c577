"""Intraclass as an ASGI app, for `shiny run app.py`."""

from icc_app.server import create_server

app = create_server()
