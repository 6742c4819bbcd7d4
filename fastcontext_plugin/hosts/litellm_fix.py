import importlib
import sys


def repair_litellm() -> None:
    """mini and SWE-agent read `litellm.cost_calculator`, which litellm 1.114 sets only once something imports it."""
    if "litellm" in sys.modules:
        importlib.import_module("litellm.cost_calculator")
