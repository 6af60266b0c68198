import os

# kaggle-environments imports LiteLLM, which would otherwise go online for a price list.
os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")
# The tests run side by side, one a core.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")
