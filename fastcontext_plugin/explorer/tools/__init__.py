"""The explorer's tools."""

from fastcontext_plugin.explorer.tools.base import Menu
from fastcontext_plugin.explorer.tools.glob import GLOB
from fastcontext_plugin.explorer.tools.grep import GREP
from fastcontext_plugin.explorer.tools.read import READ

# The names, parameters, order and layouts that the FastContext weights know.
EXPLORING = Menu((READ, GLOB, GREP))
