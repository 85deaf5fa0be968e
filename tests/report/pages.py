"""A page as a list of its elements."""

import re
from html.parser import HTMLParser

import numpy as np


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.html, self.elements, self.text = html, [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def section(self, name):
        return Page(re.search(f'<section id="{name}">.*?</section>', self.html, re.DOTALL)[0])

    def paths(self, style):
        return [attributes["d"] for tag, attributes in self.elements if tag == "path" and attributes["class"] == style]


def page_at(path):
    return Page(path.read_text(encoding="utf-8"))


def outlines(path):
    """The corners of each closed line in some path data."""
    return [np.array([point.split(",") for point in part[1:].split()], float) for part in path.split("z")[:-1]]
