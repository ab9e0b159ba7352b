import numpy as np
import pytest

from genemine_core.errors import InputError
from genemine_core.preparing import Design
from genemine_core.study import Study


def design(classes, **roles):
    names = [f"s{i:02}" for i in range(len(classes))]
    return Design.of(Study.from_arrays(np.zeros((1, len(classes))), classes, samples=names, **roles))


def test_shuffles_keep_to_pairs_repeats_and_batches():
    subjects = np.array([0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 6, 7, 8])
    batches = np.array([0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1])
    shuffles = design("ABABAABBAAABAB", subjects=subjects, batches=batches).shuffles(300, np.random.default_rng(0))
    assert (shuffles[:, [0, 2]] != shuffles[:, [1, 3]]).all()
    assert (shuffles[:, [4, 6, 8]] == shuffles[:, [5, 7, 9]]).all()
    assert (shuffles[:, 4:10].sum(axis=1) == 2).all()
    assert (shuffles[:, 10:].sum(axis=1) == 2).all()
    assert len(np.unique(shuffles, axis=0)) > 65  # Of 2 · 2 · 3 · 6.


@pytest.mark.parametrize(
    ("classes", "roles", "count"),
    [
        ("AAABBB", {}, 10),
        ("AABBB", {}, 10),
        ("AABBCC", {}, 15),
        ("ABABABAB", {"subjects": "11223344"}, 8),
        ("AAAABBBB", {"subjects": "11223344"}, 3),
    ],
)
def test_distinct_shuffles(classes, roles, count):
    assert design(classes, **roles).distinct_shuffles == count


@pytest.mark.parametrize(
    ("classes", "roles", "message"),
    [
        ("AAABBB", {"batches": "111222"}, "wholly confounded with batch"),
        ("AABBCC", {"batches": "111122"}, "'C' is wholly confounded"),
        ("AAAA", {}, "one class"),
        ("AAAB", {}, "only one sample in class 'B'"),
        ("AABB", {"subjects": "1233"}, "only one subject in class 'B'"),
    ],
)
def test_a_study_that_cannot_be_compared_is_refused(classes, roles, message):
    with pytest.raises(InputError, match=message):
        design(classes, **roles)


def test_a_batch_with_one_class_takes_no_part_in_scores():
    values, inner = design("ABABAAA", batches="1111222").comparable(np.array([[1.0, 2, 3, 4, 50, 60, 70]]))
    assert inner.samples == ("s00", "s01", "s02", "s03")
    assert values.tolist() == [[1, 2, 3, 4]]


@pytest.mark.parametrize(
    ("classes", "subjects", "surplus"),
    [("AAAAAABB", "11122234", [1, 2, 4, 5]), ("AAAAABBBBBB", "11122333444", []), ("AAABAAAB", "11112222", [])],
    ids=["follow the class", "are about even", "are within pairs"],
)
def test_replicates_are_dropped_only_where_they_follow_the_class(classes, subjects, surplus):
    assert np.flatnonzero(design(classes, subjects=subjects).is_surplus).tolist() == surplus
