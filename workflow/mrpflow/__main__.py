import sys

from mrpflow.cli.main import main

sys.exit(main())
