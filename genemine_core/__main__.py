import sys

from genemine_core.cli import main

sys.exit(main())
