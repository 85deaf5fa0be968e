import json

import numpy as np
import pytest
from attrs import evolve

from support.damage import damaged_copies
from support.made import KINDS, made_bytes, made_certificate, made_controller
from velc.controller import Document, Malformed, read_document, strict_json, write_document

GOOD = made_bytes(made_controller(**KINDS["full_double"]))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("operands", [0, 2])
def test_reading_and_writing_are_inverse(kind, operands):
    certificate = made_certificate(made_controller(**KINDS[kind]), operands)
    data = write_document(Document("name", "a/θ.vel", ("a/θ.vel", "b.vel"), certificate))
    document = read_document(data)
    assert (document.name, document.entry, document.sources) == ("name", "a/θ.vel", ("a/θ.vel", "b.vel"))
    assert document.certificate.controller.interface == certificate.controller.interface
    assert [r.shape for r in document.certificate.hints.ranges] == [r.shape for r in certificate.hints.ranges]
    assert write_document(document) == data


def test_doubles_come_back_bit_for_bit():
    certificate = made_certificate(made_controller(), operands=500)
    old = certificate.hints.ranges
    doubles = np.random.default_rng(0).integers(0, 2**64, old[0].shape, np.uint64).view(np.float64)
    doubles = np.sort(np.where(np.isfinite(doubles), doubles, 1))
    doubles[0, 0, :2] = [[-0.0, 5e-324], [0.0, 1.7976931348623157e308]]
    certificate = evolve(certificate, hints=evolve(certificate.hints, ranges=(doubles, *old[1:])))
    again = read_document(write_document(Document("a", "a", ("a",), certificate))).certificate
    assert again.hints.ranges[0].tobytes() == doubles.tobytes()


def test_layout_and_the_order_of_keys_mean_nothing():
    assert write_document(read_document(json.dumps(json.loads(GOOD), indent=1, sort_keys=True).encode())) == GOOD


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ('"laps":1', '"laps":1,"laps":1', "duplicate key 'laps'"),
        ('"laps":1', '"laps":1,"l\\u0061ps":2', "duplicate key 'laps'"),
        ('"laps":1', '"laps":1,"trusted":true', "unknown key 'trusted'"),
        ('"laps":1,', "", "hints lacks the key 'laps'"),
        ('"laps":1', '"laps":true', "laps must be a whole number"),
        ('"laps":1', '"laps":1.0', "laps must be a whole number"),
        ('"laps":1', '"laps":"1"', "laps must be a whole number"),
        ('"laps":1', '"laps":-1', "laps must be from 0"),
        ('"laps":1', '"laps":' + "9" * 5000, "laps must be a whole number"),
        ('"laps":1', '"laps":0', "`laps` must be from 1"),
        ('"format":1', '"format":2,"new":0', "format is version 2"),
        ('"format":1', '"format":true', "format must be a whole number"),
        ('"entry":"made.vel"', '"entry":"other.vel"', "not among the sources"),
        ('"name":"made"', '"name":1', "name must be a string"),
        ('"double"', '"half"', "`single` or `double`"),
        ('"is_angle":false', '"is_angle":0', "true or false"),
        ('"period":0.05', '"period":1e999', "period is not finite"),
        ('"period":0.05', '"period":' + "9" * 400, "period is not finite"),
        ('"initial":[-0.1,0.3]', '"initial":[-0.1]', "two numbers"),
        ('"values":[-0.1,', '"values":[NaN,', "NaN"),
        ('"values":[-0.1,', '"values":[-Infinity,', "Infinity"),
        ('"values":[-0.1,', '"values":[-1e999,', "not finite"),
        ('"values":[-0.1,', '"values":[false,', "only numbers"),
        ('"values":[-0.1,', '"values":["-0.1",', "only numbers"),
        ('"values":[-0.1,', '"values":[null,', "only numbers"),
        ('"values":[-0.1,', '"values":[[-0.1],', "only numbers"),
        ('"values":[-0.1,', '"values":[', "does not fill the shape"),
        ('"shape":[3,3,2,2]', '"shape":[3,3,4]', "must have 4 sizes"),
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
        (lambda: b"[" + b"[]," * strict_json.MAX_CONTAINERS + b"[]]", "lists and objects"),
        (lambda: b"[" + b"0," * strict_json.MAX_VALUES + b"0]", "values"),
        (lambda: GOOD + b" " * strict_json.MAX_BYTES, "larger than"),
    ],
)
def test_a_file_that_is_no_certificate_is_refused(make, reason):
    with pytest.raises(Malformed, match=reason):
        read_document(make())


def test_a_damaged_file_is_refused_or_read_as_a_well_formed_certificate():
    refused = 0
    for data in damaged_copies(GOOD, 1500):
        try:
            again = write_document(read_document(data))
        except Malformed:
            refused += 1
        else:
            assert write_document(read_document(again)) == again
    assert refused > 900
