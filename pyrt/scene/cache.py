"""Where what is worked out from a model's contents stays from one command to the next."""

from ..disk_cache import DiskCache

MODELS = DiskCache("models", most_files=1000, most_bytes=2**30)
