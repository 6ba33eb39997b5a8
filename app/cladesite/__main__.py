import sys

from cladesite.cli import main

sys.exit(main())
