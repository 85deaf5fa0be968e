"""Task to reachability graph."""

from velc.graph.reachability import Graph, Stage, graph_of

__all__ = ["Graph", "Stage", "graph_of"]
