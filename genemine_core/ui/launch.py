"""Starts the dashboard, from a checkout or from an installed wheel."""

import os
import socket
import threading
import time
import webbrowser
from contextlib import suppress
from pathlib import Path

from genemine_core.errors import InputError
from genemine_core.settings.checks import check_whole

_LOOPBACK = "127.0.0.1"
_USUAL_PORTS = range(8501, 8601)


def serve(port: int | None = None, open_browser: bool = True) -> None:
    """Serve on loopback until Ctrl-C. Without a port, take the first free one from 8501."""
    from click import Abort
    from streamlit.web import cli

    port = _free_port(port)
    if open_browser:
        threading.Thread(target=_open_when_ready, args=(port,), daemon=True).start()
    # As flags, these two also hold against a config file in the working folder, or the environment.
    private = [f"--server.address={_LOOPBACK}", "--browser.gatherUsageStats=false"]
    arguments = ["run", str(_app_file()), f"--server.port={port}", "--server.headless=true", *private]
    with suppress(Abort):  # Ctrl-C is the usual way to stop.
        cli.main(arguments, standalone_mode=False)


def _app_file() -> Path:
    package = Path(__file__).resolve().parents[1]
    installed = package / "dashboard" / "app.py"
    return installed if installed.exists() else package.parent / "app.py"


def _free_port(wanted: int | None) -> int:
    if wanted is not None:
        check_whole("The port", wanted, 1, 65535)
    problem = ""
    for port in _USUAL_PORTS if wanted is None else [wanted]:
        try:
            socket.create_server((_LOOPBACK, port)).close()
        except OSError as error:
            problem = f"Port {port} cannot be used: {os.strerror(error.errno or 0).lower()}."
        else:
            return port
    raise InputError(f"{problem} Choose another with --port.")


def _open_when_ready(port: int) -> None:
    while True:
        with socket.socket() as probe:
            if probe.connect_ex((_LOOPBACK, port)) == 0:
                break
        time.sleep(0.1)
    webbrowser.open(f"http://{_LOOPBACK}:{port}")
