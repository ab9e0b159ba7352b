"""What the browser fetches beside Streamlit's own traffic: plotly.js, and the downloads that it has a hand in."""

import posixpath
import tempfile
from collections.abc import Awaitable, Callable, Iterator, Mapping
from typing import IO, Any

import streamlit as st
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, PlainTextResponse, Response, StreamingResponse
from starlette.routing import Route

from genemine_core.errors import InputError
from genemine_core.reporting.assets import plotly_script
from genemine_core.reporting.export import Export
from genemine_core.reporting.parts import Figure
from genemine_core.reporting.pdf import pdf_from_svg
from genemine_core.reporting.writing import write_zip
from genemine_core.ui.server import WORKSPACES

MOST_POSTED_BYTES = 256 * 2**20
_ROOT = posixpath.join("/", st.get_option("server.baseUrlPath").strip("/"), "genemine")


async def _table(_: Request, figure: Figure) -> Response:
    return Response(await run_in_threadpool(lambda: figure.table.csv), media_type="text/csv")


async def _pdf(request: Request, _: Figure) -> Response:
    return Response(await run_in_threadpool(pdf_from_svg, await request.body()), media_type="application/pdf")


async def _figures(_: Request, export: Export) -> Response:
    return JSONResponse(
        await run_in_threadpool(lambda: [(name, figure.json) for name, figure in export.figures.items()])
    )


async def _zip(request: Request, export: Export) -> Response:
    async with request.form() as form:
        drawings = {name: await file.read() for name, file in form.items() if not isinstance(file, str)}
    file = await run_in_threadpool(_zip_file, export, drawings)
    return StreamingResponse(_chunks(file), media_type="application/zip")


def _zip_file(export: Export, drawings: Mapping[str, bytes]) -> IO[bytes]:
    files = export.files()
    for name in export.figures:
        svg, png = drawings.get(f"{name}.svg"), drawings.get(f"{name}.png")
        if svg is None or png is None:
            raise InputError("The results changed while the figures were drawn. Try again.")
        files |= {f"figures/{name}.svg": svg, f"figures/{name}.pdf": pdf_from_svg(svg), f"figures/{name}.png": png}
    file = tempfile.SpooledTemporaryFile(2**26)  # noqa: SIM115 (the response closes it)
    write_zip(files, file)
    return file


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        while chunk := file.read(2**20):
            yield chunk


def _offered(file: str, kind: type, method: str, respond: Callable[[Request, Any], Awaitable[Response]]) -> Route:
    """A route to what a page has offered to its own user."""

    async def endpoint(request: Request) -> Response:
        space = WORKSPACES.find(request.path_params["workspace"], request.headers)
        content = space.offers.get(request.path_params["token"]) if space else None
        if not isinstance(content, kind):
            return PlainTextResponse("Reload the page, and try again.", 404)
        if method == "POST" and not 0 < int(request.headers.get("content-length", 0)) <= MOST_POSTED_BYTES:
            return PlainTextResponse(f"Figures may take at most {MOST_POSTED_BYTES >> 20} MB.", 413)
        try:
            response = await respond(request, content)
        except InputError as error:
            return PlainTextResponse(str(error), 400)
        response.headers["Cache-Control"] = "no-store"
        return response

    return Route(f"{_ROOT}/{{workspace}}/{{token}}/{file}", endpoint, methods=[method])


ROUTES = [
    Route(f"{_ROOT}/plotly.js", lambda _: FileResponse(plotly_script(), media_type="text/javascript")),
    _offered("table.csv", Figure, "GET", _table),
    _offered("figure.pdf", Figure, "POST", _pdf),
    _offered("figures.json", Export, "GET", _figures),
    _offered("export.zip", Export, "POST", _zip),
]
