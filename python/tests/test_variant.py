"""With pyspark installed, its own encoder and decoder check ours."""

from decimal import Decimal

import pytest

from scant._worker import variant
from scant.types import VariantVal

DOCUMENTS = [
    "null",
    "false",
    "-129",
    "9223372036854775808",
    "1234567890123456789.123456789",
    "1e+300",
    '"' + "é" * 100 + '"',
    "[" + ",".join(map(str, range(300))) + "]",
    "{" + ",".join(f'"k{i:03}":[{{}}]' for i in range(300)) + "}",
]


@pytest.mark.parametrize("text", DOCUMENTS, ids=lambda text: text[:12])
def test_json_survives(text):
    encoded = variant.from_json(text)
    assert variant.to_json(variant.decode(*encoded)) == text
    parsed = VariantVal.parseJson(text)
    assert variant.decode(parsed.value, parsed.metadata) == parsed.toPython()


def test_our_encoding_is_read_by_the_class():
    encoded = variant.from_json('{"b": [1, 0.5, "x"], "a": {"b": null}}')
    assert VariantVal(*encoded).toPython() == {"a": {"b": None}, "b": [1, Decimal("0.5"), "x"]}


@pytest.mark.parametrize(
    ("kind", "payload", "text"),
    [
        (7, "000000000000f87f", '"NaN"'),
        (8, "02fbffffff", "-0.05"),
        (11, "01000000", '"1970-01-02"'),
        (12, "0100000000000000", '"1970-01-01 00:00:00.000001+00:00"'),
        (13, "0000000000000000", '"1970-01-01 00:00:00"'),
        (14, "0000003f", "0.5"),
        (15, "0100000061", '"YQ=="'),
        (20, "00" * 15 + "01", '"00000000-0000-0000-0000-000000000001"'),
    ],
)
def test_values_that_json_lacks(kind, payload, text):
    value = bytes([kind << 2]) + bytes.fromhex(payload)
    assert variant.to_json(variant.decode(value, b"\1\0\0")) == text


def test_cut_off_bytes_are_an_error():
    value, metadata = variant.from_json('{"a": ["text", 1.5, 1]}')
    for size in range(len(value)):
        with pytest.raises(ValueError, match="not a variant"):
            variant.decode(value[:size], metadata)
