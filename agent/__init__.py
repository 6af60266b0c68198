"""The Kaggle agent and its export."""

from agent.default import agent
from agent.errors import ExportError
from agent.runtime import make_agent
from agent.submission import export, export_source

__all__ = ["ExportError", "agent", "export", "export_source", "make_agent"]
