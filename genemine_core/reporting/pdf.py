"""Turns the SVG that a browser drew into a PDF of the same size, with its font embedded and its text live."""

from xml.etree import ElementTree

from genemine_core.errors import InputError

_POINTS_PER_MM = 72 / 25.4


def pdf_from_svg(svg: bytes) -> bytes:
    import vl_convert

    try:
        root = ElementTree.fromstring(svg)
        for side in ("width", "height"):
            root.set(side, str(float(root.attrib[side].removesuffix("mm")) * _POINTS_PER_MM))
        for node in root.iter():
            for name, value in list(node.attrib.items()):
                # The converter would read any file that the drawing names from the server's disk.
                if name.endswith("href") and not value.startswith(("#", "data:image/png;")):
                    del node.attrib[name]
        return vl_convert.svg_to_pdf(ElementTree.tostring(root, encoding="unicode"))
    except (ElementTree.ParseError, KeyError, ValueError) as error:
        raise InputError("The figure did not arrive whole. Reload the page, and try again.") from error
