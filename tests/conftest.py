import os

from hypothesis import settings

# Tests already run side by side, and BLAS threads that wait for a core slow them badly.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
