"""The pages in Chromium, from a task whose name and comments are full of markup."""

import os
from collections import Counter

import pytest
from PIL import Image

import velc
from report.pages import Page
from support.programs import run
from support.tasks import TOO_FAR, WALK, write_task

NAME = "<img src=x onerror=alert(1)>&amp;\"'{{ 7 }}.vel"
COMMENT = "# </pre></svg></title><script>document.title = 'ran'</script><b id=bold>&lt; --> {{ 6 * 7 }}"
OFFLINE = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]


def chromium(page, *options):
    flags = [
        "--headless",
        "--disable-gpu",
        "--no-first-run",
        f"--user-data-dir={page.parents[1] / 'profile'}",
        *OFFLINE,
    ]
    return run("chromium", *flags, *["--no-sandbox"] * (os.geteuid() == 0), *options, page.as_uri())


@pytest.mark.parametrize(("text", "verdict"), [(WALK, "certified"), (TOO_FAR, "NOT PROVED")])
def test_markup_stays_text_and_the_tube_and_the_goal_are_painted(tmp_path, text, verdict):
    result = velc.build(write_task(tmp_path, f"{COMMENT}\n{text}", NAME), tmp_path / "build/out", time_limit=10)
    path, shot = result.bundle / "report.html" if result else result.report, tmp_path / "shot.png"
    page = Page(chromium(path, "--dump-dom", "--window-size=1100,1400", f"--screenshot={shot}"))
    assert not {"script", "img", "b"} & {tag for tag, _ in page.elements}
    assert COMMENT in page.text and page.text.count(f"{NAME}: {verdict}") == 2  # the title and the heading
    colours = Counter({colour: count for count, colour in Image.open(shot).convert("RGB").getcolors(1 << 20)})
    for wanted in (186, 212, 245), (204, 236, 219):
        assert sum(n for c, n in colours.items() if all(abs(a - b) <= 2 for a, b in zip(c, wanted, strict=True))) > 20
