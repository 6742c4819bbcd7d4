"""The explorer's tools. Their names, parameters, order and layouts are the ones that the FastContext weights know."""

from fastcontext_plugin.explorer.tools.glob import GLOB
from fastcontext_plugin.explorer.tools.grep import GREP
from fastcontext_plugin.explorer.tools.read import READ

TOOLS = (READ, GLOB, GREP)
SCHEMAS = [tool.schema() for tool in TOOLS]
