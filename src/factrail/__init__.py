"""Check whether an answer is supported by its evidence, claim by claim, on a CPU.

The names in `__init__.pyi`, and in `__all__` in `factrail.integrations`, are public.
Every other name and module is private.
"""

import lazy_loader

__version__ = "0.2.0"
# A name is imported when it is first used, so that `import factrail` costs nothing.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
