import json

import pytest

from genemine_core.cli import main


@pytest.fixture
def inspect(capsys):
    """inspect(*words) gives the facts that `genemine inspect --json` prints, or the message of a refusal."""

    def run(*words):
        status = main(["inspect", *map(str, words), "--json"])
        printed = capsys.readouterr()
        assert status == (2 if printed.err else 0)
        return printed.err or json.loads(printed.out)

    return run
