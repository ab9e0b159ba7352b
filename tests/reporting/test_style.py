import base64
import io
import json

import numpy as np
import pandas as pd
import pypdf
import pytest
from PIL import Image

from genemine_core.errors import InputError
from genemine_core.reporting import style
from genemine_core.reporting.assets import web_asset
from genemine_core.reporting.parts import Figure, file_stem
from genemine_core.reporting.pdf import pdf_from_svg
from genemine_core.study import MAX_CLASSES, Study


def test_a_class_keeps_its_look_in_every_comparison():
    study = Study.from_arrays(np.zeros((1, 2 * MAX_CLASSES)), [f"c{i // 2}" for i in range(2 * MAX_CLASSES)])
    colours, symbols = style.class_colours(study), style.class_symbols(study)
    assert len({(colours[name], symbols[name]) for name in study.class_sizes}) == MAX_CLASSES
    for narrowed in (study.comparing("c9", "c20"), study.excluding(["S1", "S2"]), study.comparing("c9")):
        assert style.class_colours(narrowed).items() >= colours.items()
    assert style.class_colours(study.comparing("c9"))["not c9"] == style.MUTED


def test_the_browser_knows_the_colours_that_it_swaps_and_cycles():
    script = web_asset("figure.js")
    assert f'light: {{ ink: "{style.INK}", paper: "{style.PAPER}", faint: "{style.FAINT}" }}' in script
    assert json.dumps(style.COLOURS[:8]) in script


def test_every_colour_of_a_scale_has_a_dark_counterpart():
    colours = {colour for _, colour in (*style.SEQUENTIAL, *style.GREENS, *style.DIVERGING)} - {style.FAINT}
    assert all(f'"{colour}": "#' in web_asset("figure.js") for colour in colours)
    assert colours.isdisjoint(style.COLOURS)


def test_long_labels_are_short_and_stay_distinct():
    names = [f"{'a' * 30}{i}{'z' * 30}" for i in (1, 2, 1)]
    first, second, again, tagged = style.labels([*names, "<b>x</b>"])
    assert first == again != second
    assert len(first) == 24
    assert tagged == "&lt;b&gt;x&lt;/b&gt;"


@pytest.mark.parametrize(("text", "stem"), [("../x", "x"), ("=1+1", "1_1"), ("-rf *", "rf"), ("..", "unnamed")])
def test_file_names_are_harmless(text, stem):
    assert file_stem(text) == stem


def test_a_figure_is_strict_json():
    long = np.linspace(0, 1, 500)
    trace = {"x": long, "y": pd.Series([1.0, np.nan]), "text": pd.Series(["a", None]), "size": np.int8(3)}
    sent = json.loads(Figure("a", "A", [trace], {}, pd.DataFrame()).json, parse_constant=pytest.fail)["data"][0]
    assert np.array_equal(np.frombuffer(base64.b64decode(sent.pop("x")["bdata"])), long)
    assert sent == {"y": [1.0, None], "text": ["a", None], "size": 3}


def drawing(inside):
    size = 'width="89mm" height="20mm" viewBox="0 0 89 20"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{inside}</svg>'.encode()


def test_pdf_has_the_size_of_the_drawing_and_live_greek_text():
    page = pypdf.PdfReader(
        io.BytesIO(pdf_from_svg(drawing('<text y="15" font-family="Liberation Sans">χ² β</text>')))
    ).pages[0]
    assert float(page.mediabox.width) == pytest.approx(89 / 25.4 * 72, abs=0.01)
    assert page.extract_text() == "χ² β"


def test_pdf_takes_no_image_from_the_disk(tmp_path):
    Image.new("RGB", (4, 4)).save(tmp_path / "private.png")
    pdf = pdf_from_svg(drawing(f'<image width="9" height="9" href="{tmp_path}/private.png"/>'))
    assert not pypdf.PdfReader(io.BytesIO(pdf)).pages[0].images


def test_a_cut_drawing_gets_a_plain_message():
    with pytest.raises(InputError, match="did not arrive whole"):
        pdf_from_svg(drawing("")[:-3])
