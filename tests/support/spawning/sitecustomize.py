"""With this folder on PYTHONPATH, workers spawn their processes as they do on macOS."""

from billiard import context

# Not `set_start_method`, which a spawned process must be the first to call.
context._default_context._default_context = context.SpawnContext()
