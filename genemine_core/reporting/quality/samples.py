"""The samples whose quality is judged."""

from dataclasses import replace

import numpy as np
import pandas as pd

from genemine_core.analysis import Analysis
from genemine_core.preparing import prepare
from genemine_core.preparing.quality import Quality, assess
from genemine_core.study import Study


def quality_of(analysis: Analysis) -> Quality:
    """Samples are judged on a log scale, also where the analysis takes the values as read."""
    preparation = analysis.settings.preparation
    if preparation.scale != "raw":
        return assess(analysis.prepared)
    return assess(prepare(analysis.study, replace(preparation, scale="auto")))


def sample_names(study: Study, quality: Quality) -> list[str]:
    return [study.samples[at] for at in quality.columns]


def sample_classes(study: Study, quality: Quality) -> np.ndarray:
    return np.array([study.classes[at] for at in quality.columns])


def sample_frame(study: Study, quality: Quality) -> pd.DataFrame:
    return pd.DataFrame({"sample": sample_names(study, quality), "class": sample_classes(study, quality)})
