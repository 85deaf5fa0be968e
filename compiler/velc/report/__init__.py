"""A proof in pictures: the HTML page, and figures of simulated runs. Nothing here takes part in a verdict."""

from velc.report.figure import runs_figure
from velc.report.page import MISS_MARK, miss_page, proof_page
from velc.report.scene import Scene, Trace, scene_of

__all__ = ["MISS_MARK", "Scene", "Trace", "miss_page", "proof_page", "runs_figure", "scene_of"]
