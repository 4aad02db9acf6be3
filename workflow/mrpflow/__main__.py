import gc
import sys

from mrpflow.cli.main import main

# A small job spends a quarter of its time collecting among what it imports, and again at exit.
gc.set_threshold(100_000)
status = main()
gc.freeze()
sys.exit(status)
