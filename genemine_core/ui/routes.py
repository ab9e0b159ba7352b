"""What the browser fetches beside Streamlit's own traffic: plotly.js, and downloads that it has a hand in."""

from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Route

from genemine_core.reporting.assets import plotly_script
from genemine_core.reporting.spreadsheets import csv_bytes
from genemine_core.ui.state import WORKSPACES


def _plotly(_: Request) -> Response:
    return FileResponse(plotly_script(), media_type="text/javascript")


def _table(request: Request) -> Response:
    space = WORKSPACES.find(request.path_params["workspace"])
    figure = space.offers.get(request.path_params["token"]) if space else None
    if figure is None:
        return PlainTextResponse("Reload the page, and try again.", 404)
    return Response(csv_bytes(figure.table.frame), media_type="text/csv")


ROUTES = [Route("/genemine/plotly.js", _plotly), Route("/genemine/{workspace}/{token}/table.csv", _table)]
