"""Playing, measuring and studying agents.

The public names are listed in `__init__.pyi`. Each is imported on first use, so that workers and
`rps --help` start at once.
"""

import os

import lazy_loader

# Importing kaggle-environments, as checks and many bots do, would go online for a price list.
os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
