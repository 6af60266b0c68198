"""Our players in other people's tools. Each adapter needs its extra only once it is used."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
