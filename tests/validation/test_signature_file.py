"""signatures/version_1.json was written by GeneMine 0.1.0 from simulated counts. It must always open: keep it."""

import json
from pathlib import Path

import pandas as pd
import pytest

from genemine_core.errors import InputError
from genemine_core.reading import read_study
from genemine_core.validation.prediction import predict
from genemine_core.validation.signature_file import parse_signature, read_signature, signature_json

STORED = Path(__file__).parent / "signatures" / "version_1.json"


def test_a_stored_signature_of_version_1_gives_the_calls_that_it_gave_then():
    calls = predict(read_signature(STORED), read_study(STORED.with_name("cohort.csv"))).calls
    assert calls["predicted"].tolist() == ["normal", "adenoma", "carcinoma"] * 2
    assert calls["confidence"].tolist() == pytest.approx([0.8691, 0.9318, 0.9363, 0.9052, 0.9473, 0.5833], abs=1e-4)


def test_the_format_is_written_as_it_was_stored():
    assert json.loads(signature_json(read_signature(STORED))) == json.loads(STORED.read_bytes())


def test_a_saved_signature_calls_exactly_as_before(signature, cohorts):
    reopened = parse_signature(signature_json(signature))
    pd.testing.assert_frame_equal(predict(reopened, cohorts[1]).calls, predict(signature, cohorts[1]).calls)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "not whole JSON"),
        (STORED.read_bytes()[:2000], "cut short"),
        (b"\x80\x04\x95 a pickle", "not whole JSON"),
        (b"[1, 2]", "not a GeneMine signature"),
        (b'{"format": "genemine-signature", "version": 2}', "Update GeneMine"),
    ],
    ids=range(5),
)
def test_other_files_are_refused(data, message):
    with pytest.raises(InputError, match=message):
        parse_signature(data)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match="nowhere"):
        read_signature(tmp_path / "nowhere.json")


@pytest.mark.parametrize("part", ["classifier", "preparation", "genes", "landmarks"])
def test_any_lost_field_or_shortened_list_is_noticed(part):
    for key, value in json.loads(STORED.read_bytes())[part].items():
        content = json.loads(STORED.read_bytes())
        del content[part][key]
        with pytest.raises(InputError, match=f"damaged: '{key}' is missing"):
            parse_signature(json.dumps(content))
        if isinstance(value, list):
            content[part][key] = value[:-1]
            with pytest.raises(InputError, match="damaged"):
                parse_signature(json.dumps(content))
