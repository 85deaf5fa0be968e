"""Controllers from teachers, by gradient descent on the checker's sweep. No other package imports torch.

Importing this package loads nothing, so it can say what the `learn` extra lacks.
"""

from importlib.util import find_spec

INSTALL = 'in a clone of velc, run: pip install ".[learn]"'


def has_extra() -> bool:
    return all(map(find_spec, ("torch", "stable_baselines3", "gymnasium", "onnx", "onnxruntime")))
