"""python -m hannan"""

import sys

from hannan.cli import main

if __name__ == "__main__":
    sys.exit(main())
