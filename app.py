"""GeneMine's dashboard. Open it with `genemine`, or with `streamlit run app.py`."""

import streamlit as st

from genemine_core.ui.frame import run_page
from genemine_core.ui.routes import ROUTES
from genemine_core.ui.server import housekeeping

PAGES = {
    "data": ("Data", "upload_file"),
    "quality": ("Quality", "fact_check"),
    "run": ("Run", "play_circle"),
    "genes": ("Genes", "genetics"),
    "gene_pairs": ("Gene pairs", "hub"),
    "smallest_panel": ("Smallest panel", "filter_alt"),
    "accuracy": ("Accuracy", "target"),
    "predict": ("Predict", "person_search"),
    "export": ("Export", "download"),
}


def main() -> None:
    # The icon comes first: otherwise the browser fetches each page's icon from Google, for its tab.
    st.set_page_config(page_title="GeneMine", page_icon="🧬", layout="wide")
    pages = [
        st.Page(f"pages/{name}.py", title=title, icon=f":material/{icon}:", default=name == "data")
        for name, (title, icon) in PAGES.items()
    ]
    run_page(st.navigation(pages, expanded=True))


# With a plain script, a folder named pages/ would let a deep link run its page without this file.
app = st.App(main, routes=ROUTES, lifespan=housekeeping)

if __name__ == "__main__":
    main()
