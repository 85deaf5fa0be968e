import sys

from support.programs import ROOT

sys.path.append(str(ROOT))  # the examples run as `python -m examples...` from the checkout
