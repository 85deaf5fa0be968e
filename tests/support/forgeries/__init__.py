"""Forged certificates. Each function makes a forgery or, if `forged` is false, its honest twin."""

import pkgutil
from importlib import import_module

from support.forgeries.impossible import IMPOSSIBLE
from support.forgeries.plans import PATROL
from support.forgeries.registry import FORGERIES, SPIN, WALK

__all__ = ["FORGERIES", "IMPOSSIBLE", "PATROL", "SPIN", "WALK"]

for module in pkgutil.iter_modules(__path__):
    import_module(f"{__name__}.{module.name}")
