import sys

from cladesite.cli import main

if __name__ == "__main__":  # The server's helper processes import this module too.
    sys.exit(main())
