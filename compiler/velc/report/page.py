"""The HTML page: of a proof, or of the nearest miss. It needs no other file, and runs no script."""

from pathlib import PurePosixPath
from xml.etree.ElementTree import Element

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from velc.language import Program
from velc.proof import Proof
from velc.report.canvas import Frame, as_text, element, figure_styles, line, picture
from velc.report.charts import charts_of, time_unit
from velc.report.floor import floor_of
from velc.report.margins import Margin, margins_of
from velc.report.plan import plan_of
from velc.report.regions import stretches
from velc.report.scene import Scene
from velc.wording import counted

MISS_MARK = b"<!DOCTYPE html><!-- The nearest miss of a failed velc build. The next build replaces this file. -->\n"
_PROOF_MARK = b"<!DOCTYPE html>\n"


def proof_page(name: str, program: Program, scene: Scene, proof: Proof) -> bytes:
    return _PROOF_MARK + _render(name, program, scene, proof=proof)


def miss_page(name: str, program: Program, scene: Scene, message: str) -> bytes:
    return MISS_MARK + _render(name, program, scene, proof=None, message=message)


@np.errstate(all="ignore")
def _render(name: str, program: Program, scene: Scene, **more: object) -> bytes:
    environment = Environment(
        loader=PackageLoader("velc.report", "."), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    environment.filters |= {"svg": lambda svg: Markup(as_text(svg)), "quoted": _quoted}
    margins = margins_of(scene)
    floor, (prefix, cycle) = floor_of(scene, margins), scene.controller.steps()
    page = environment.get_template("page.jinja").render(
        name=name,
        scene=scene,
        prefix=_duration(prefix, scene),
        cycle=_duration(cycle, scene) if cycle else None,
        time_unit=time_unit(scene),
        styles=Markup(figure_styles()),
        floor=floor,
        plan=plan_of(scene),
        charts=charts_of(scene),
        margins=[
            (margin, piece.begins + margin.step, _amount(margin), _sparkline(margin))
            for margin, piece in margins.values()
        ],
        sources={key: program.files[key].decode("utf-8-sig") for key in sorted({*program.files} - {program.entry})},
        title=PurePosixPath(program.entry).name,
        task=program.files[program.entry].decode("utf-8-sig"),
        **more,
    )
    return page.encode("utf-8", "replace")


def _duration(steps: int, scene: Scene) -> str:
    period = scene.controller.interface.period
    return counted(steps, "step") + (f" ({steps * period:g} s)" if period else "")


def _quoted(sentence: str) -> Markup:
    """The sentence with what it has in backquotes set as code."""
    parts = sentence.split("`")
    return Markup().join(Markup("<code>%s</code>") % part if i % 2 else escape(part) for i, part in enumerate(parts))


def _amount(margin: Margin) -> str:
    if not margin.is_at_stake:
        return "cannot fail"
    return f"{margin.least:.3g}" if np.isfinite(margin.least) else "unbounded"


def _sparkline(margin: Margin) -> Element:
    """The room over the plan, above a line at zero."""
    demanded = margin.room < np.inf
    finite = margin.room[np.isfinite(margin.room)]
    low, high = finite.min(initial=0), finite.max(initial=0)
    room = 0.15 * (high - low) or 1.0
    frame = Frame((-0.03 * len(demanded), 1.03 * len(demanded)), (low - room, high + room), 160, 26)
    x, y = frame.x(np.arange(len(demanded))), np.clip(frame.y(margin.room), 2, 24)
    shape = "".join(line(x[first : last + 1], y[first : last + 1]) for first, last in stretches(demanded).T)
    least = element(
        "circle", "least" if margin.least >= 0 else "least faulty", cx=x[margin.step], cy=y[margin.step], r=2.5
    )
    marks = [element("path", "lap", d=f"M0,{frame.y(0):.1f}H160"), element("path", "reference", d=shape), least]
    return picture(160, 26, "the margin over time", marks if margin.is_at_stake else [])
