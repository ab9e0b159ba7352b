import pytest

from genemine_core.cli import main
from genemine_core.errors import InputError
from genemine_core.reading import editing
from genemine_core.reading.suggestions import SAMPLE_NAME, suggestions
from genemine_core.study import Study
from tests.reading.tables import CLASSES, LOGS, SAMPLES, matrix, said, text


def study_of(samples=SAMPLES, classes=CLASSES, **sheet):
    study = Study.from_arrays(LOGS, classes, samples=samples)
    for name, cells in sheet.items():
        study = study.with_column(name, cells)
    return study


def test_grouping_prefers_the_longer_word():
    names = ["Non-Tumour 1", "non-tumour 2", "Tumour 1", "tumour 2", "tumour 3", "blank"]
    study = editing.group_by_name(study_of(names, None), SAMPLE_NAME, {"T": "tumour", "N": " non-tumour"})
    assert study.classes == ("N", "N", "T", "T", "T", "")
    assert "grouped by sample name" in said(study)


@pytest.mark.parametrize(
    ("words", "message"), [("c,1", "'c1' holds both"), ("c,x", "No sample name holds 'x'"), (" ", "Type")]
)
def test_grouping_that_is_unclear_is_refused(words, message):
    with pytest.raises(InputError, match=message):
        editing.group_by_name(study_of(), SAMPLE_NAME, {word: word for word in words.split(",")})


def test_a_small_class_can_be_merged_or_excluded():
    study = study_of(classes=[*CLASSES[:5], "stray"])
    assert study.small_classes() == ["stray"]
    merged = editing.rename_classes(study, ["STRAY"], "tumour")
    assert (merged.classes, merged.notes) == (CLASSES, ("Class 'stray' was merged into 'tumour'.",))
    without = editing.exclude_classes(study, ["stray"], "is too small")
    assert editing.record(without) == ["Left out: 't3' (class 'stray' is too small)."]
    assert editing.include(without, ["t3"]).classes == study.classes


def test_the_reference_follows_a_rename():
    study = editing.rename_classes(editing.choose_reference(study_of(), "tumour"), ["tumour"], "x")
    assert list(study.class_sizes) == ["x", "control"]


def test_a_subset_by_any_column():
    study = editing.keep_subset(study_of(site="AABABB"), "Site", ["a"])
    assert study.excluded == dict.fromkeys(["c3", "t2", "t3"], "'site' is not 'A'")
    with pytest.raises(InputError, match="no 'site' label 'C'"):
        editing.keep_subset(study, "site", ["C"])


def test_typed_labels_are_recorded():
    study = editing.set_labels(study_of(), "class", {"c1": "tumour", "c2": "control"})
    assert study.class_sizes == {"control": 2, "tumour": 4}
    assert study.notes == ("The class of these samples was set by hand: c1 from 'control' to 'tumour'.",)


def test_groups_are_offered_from_names():
    study = study_of([f"A375_{group}_rep{at}" for group in ("DMSO", "drug") for at in (1, 2, 3)], None)
    (offer,) = suggestions(study)
    assert not study.class_sizes
    assert editing.accept(study, offer).class_sizes == {"DMSO": 3, "drug": 3}


def test_pairs_are_offered_from_names_but_replicate_numbers_are_not():
    (offer,) = suggestions(study_of([f"LCS-{patient}{side}" for side in "BA" for patient in (39, 72, 105)]))
    assert (offer.role, offer.cells) == ("subject", ("LCS-39", "LCS-72", "LCS-105") * 2)
    assert suggestions(study_of()) == []


def test_subject_and_batch_columns_are_offered():
    offers = suggestions(study_of(patient="123123", plate="ABABAB"))
    assert [(offer.role, offer.column) for offer in offers] == [("subject", "patient"), ("batch", "plate")]


def test_the_command_line_makes_the_same_edits(tmp_path, inspect, capsys):
    path = tmp_path / "study.tsv"
    path.write_text(text([matrix()[0], ["site", *"AAAAAB"], *matrix()[1:]]))
    facts = inspect(path, "--class-column", "from-names", "--keep", "site=A", "--exclude", "C1", "--reference", "t")
    assert list(facts["classes"].items()) == [("t", 2), ("c", 2)]
    assert list(facts["labels"]) == ["c2", "c3", "t1", "t2"]
    assert main(["inspect", str(path)]) == 0
    printed = capsys.readouterr().out
    assert printed.startswith("study: 6 samples, 12 genes; no classes yet")
    assert "add --class-column from-names" in printed
