import json
from dataclasses import replace

import numpy as np
import pytest

from support.damage import damaged_copies
from support.made import KINDS, made_bytes, made_certificate, made_controller
from support.programs import ROOT
from velc.controller import Document, Malformed, StoredSet, read_document
from velc.controller.writing import write_document
from velrt import _json

GOOD = made_bytes(made_controller(**KINDS["full_double"]))
OLD = (ROOT / "tests/pinned/format1/two_sides/certificate.json").read_bytes()


def hints_of(certificate):
    return certificate.hints.cells[0].segments


def read_back(certificate, **changes):
    """The hints of the first segment with those changes, once they have been through a file."""
    first, *others = hints_of(certificate)
    cell = replace(certificate.hints.cells[0], segments=(replace(first, **changes), *others))
    changed = replace(certificate, hints=replace(certificate.hints, cells=(cell,)))
    return hints_of(read_document(write_document(Document("a", "a", ("a",), 1, changed))).certificate)[0]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("operands", [0, 2])
def test_reading_and_writing_are_inverse(kind, operands):
    certificate = made_certificate(made_controller(**KINDS[kind]), operands)
    data = write_document(Document("name", "a/θ.vel", ("a/θ.vel", "b.vel"), 1, certificate))
    document = read_document(data)
    assert (document.name, document.entry, document.sources) == ("name", "a/θ.vel", ("a/θ.vel", "b.vel"))
    assert document.certificate.controller.interface == certificate.controller.interface
    assert [h.ranges.shape for h in hints_of(document.certificate)] == [h.ranges.shape for h in hints_of(certificate)]
    assert write_document(document) == data


def test_doubles_come_back_bit_for_bit():
    certificate = made_certificate(made_controller(), operands=500)
    doubles = (
        np.random.default_rng(0).integers(0, 2**64, hints_of(certificate)[0].ranges.shape, np.uint64).view(np.float64)
    )
    doubles = np.sort(np.where(np.isfinite(doubles), doubles, 1))
    doubles[0, 0, :2] = [[-0.0, 5e-324], [0.0, 1.7976931348623157e308]]
    assert read_back(certificate, ranges=doubles).ranges.tobytes() == doubles.tobytes()


def test_a_frame_and_a_stored_set_come_back():
    random = np.random.default_rng(0)
    stored, frame = StoredSet(*map(random.random, [4, (4, 2), 2, 4])), random.random((3, 2, 3))
    again = read_back(made_certificate(made_controller()), stored=stored, frame=frame, laps=7)
    assert (again.laps, again.frame.tolist()) == (7, frame.tolist())
    assert [each.tolist() for each in vars(again.stored).values()] == [each.tolist() for each in vars(stored).values()]


def test_a_field_at_its_default_is_left_out_and_may_be_stated():
    assert b'"memory"' not in GOOD and b'"knots"' not in GOOD
    assert write_document(read_document(GOOD.replace(b'"delay":2', b'"memory":0,"extras":[],"delay":2'))) == GOOD


def test_layout_and_the_order_of_keys_mean_nothing():
    assert write_document(read_document(json.dumps(json.loads(GOOD), indent=1, sort_keys=True).encode())) == GOOD


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ('"operands"', '"laps":1,"laps":1,"operands"', "duplicate key 'laps'"),
        ('"operands"', '"laps":1,"l\\u0061ps":2,"operands"', "duplicate key 'laps'"),
        ('"operands"', '"laps":1,"trusted":true,"operands"', "unknown key 'trusted'"),
        ('"columns":20,', "", "hints lacks the key 'columns'"),
        ('"operands"', '"laps":true,"operands"', "laps must be a whole number"),
        ('"operands"', '"laps":1.0,"operands"', "laps must be a whole number"),
        ('"operands"', '"laps":"1","operands"', "laps must be a whole number"),
        ('"operands"', '"laps":-1,"operands"', "laps must be from 0"),
        ('"operands"', '"laps":' + "9" * 5000 + ',"operands"', "laps must be a whole number"),
        ('"operands"', '"laps":0,"operands"', "`laps` must be from 1"),
        ('"format":2', '"format":3,"new":0', "format is version 3"),
        ('"format":2', '"format":true', "format must be a whole number"),
        ('"entry":"made.vel"', '"entry":"other.vel"', "not among the sources"),
        ('"name":"made"', '"name":1', "name must be a string"),
        ('"double"', '"half"', "`single` or `double`"),
        ('"is_angle":false', '"is_angle":0', "true or false"),
        ('"period":0.05', '"period":1e999', "period is not finite"),
        ('"period":0.05', '"period":' + "9" * 400, "period is not finite"),
        ('"initial":[-0.1,0.3]', '"initial":[-0.1]', "two numbers"),
        ('"values":[', '"values":[NaN,', "NaN"),
        ('"values":[', '"values":[-Infinity,', "Infinity"),
        ('"shape":[3],"values":[', '"shape":[4],"values":[-1e999,', "not finite"),
        ('"values":[', '"values":[false,', "only numbers"),
        ('"values":[', '"values":["-0.1",', "only numbers"),
        ('"values":[', '"values":[null,', "only numbers"),
        ('"values":[', '"values":[[-0.1],', "only numbers"),
        ('"values":[', '"values":[0,', "does not fill the shape"),
        ('"shape":[3,3,2,2]', '"shape":[3,3,4]', "must have four axes"),
        ('"shape":[3,3,2,2]', '"shape":[3,3,2,2,1]', "must have from 1 to 4 sizes"),
        ('"base64":"', '"base64":"!', "does not hold doubles"),
        ('"base64":"', '"base64":"AAAA', "does not hold doubles"),
        ('"base64":"mpmZmZmZub9', '"base64":"AAAAAAAA+H9', "not finite"),
        ('"base64":"mpmZ', '"base64":"mpma', "does not match its digest"),
        ('"ends":true', '"ends":false', "does not match its digest"),
        ('"digest"', '"signature"', "digest must be a string"),
        ('"shape":[0,3,2,2]', '"shape":[0,4000000,4000000,4000000]', "too large"),
        ('"history":2', '"history":4000000', "history"),
    ],
    ids=lambda value: value[:30],
)
def test_each_fault_is_named(old, new, reason):
    assert old.encode() in GOOD
    with pytest.raises(Malformed, match=reason):
        read_document(GOOD.replace(old.encode(), new.encode(), 1))


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: b"", "cut off"),
        (lambda: GOOD[: len(GOOD) // 2], "cut off"),
        (lambda: GOOD + b"{}", "not JSON"),
        (lambda: GOOD.decode().encode("utf-16"), "not UTF-8"),
        (lambda: b"[]", "must be an object"),
        (lambda: b"[" * 200_000 + b"]" * 200_000, "nested too deeply"),
        (lambda: b"[" + b"[]," * _json.MAX_CONTAINERS + b"[]]", "lists and objects"),
        (lambda: b"[" + b"0," * _json.MAX_VALUES + b"0]", "values"),
        (lambda: GOOD + b" " * _json.MAX_BYTES, "larger than"),
    ],
)
def test_a_file_that_is_no_certificate_is_refused(make, reason):
    with pytest.raises(Malformed, match=reason):
        read_document(make())


@pytest.mark.parametrize("data", [GOOD, OLD], ids=["format 2", "format 1"])
def test_a_damaged_file_is_refused_or_read_as_a_well_formed_certificate(data):
    refused = 0
    for damaged in damaged_copies(data, 1500):
        try:
            again = write_document(read_document(damaged))
        except Malformed:
            refused += 1
        else:
            assert write_document(read_document(again)) == again
    assert refused > 900
