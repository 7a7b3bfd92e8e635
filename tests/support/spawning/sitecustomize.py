"""With this folder on PYTHONPATH, workers spawn their processes as they do on macOS."""

import billiard

billiard.set_start_method("spawn")
