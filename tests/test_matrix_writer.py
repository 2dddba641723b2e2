import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from mirex_sim import MirexError
from mirex_sim.formats.matrices.decimals import MAX_LENGTH
from mirex_sim.formats.matrices.writer import SparseText, full_header, full_rows


def assert_survives(values):
    values = np.array([values], np.float32)
    _, *texts = bytes(full_rows(values, 0)).split(b"\t")
    assert_array_equal(np.array(texts, float).astype(np.float32), values[0])
    assert max(map(len, texts)) <= MAX_LENGTH + 1


@given(st.lists(st.floats(min_value=0, allow_infinity=False, width=32), min_size=1))
def test_any_distance_reads_back_as_it_was(values):
    assert_survives(values)


def test_random_bits_and_the_neighbours_of_powers_of_ten():
    assert_survives(np.random.default_rng(0).integers(0, 0x7F800000, 100_000, np.int32).view("f4"))
    powers = (10.0 ** np.arange(-44, 39)).astype(np.float32)
    assert_survives([*powers, *np.nextafter(powers, 0), *np.nextafter(powers, np.inf)])


def test_each_power_of_two_has_nine_digits():
    powers = 2.0 ** np.arange(-149, 128)
    assert_survives(powers)
    _, *texts = bytes(full_rows(powers[None], 0)).split()
    assert {len(text.split(b"e")[0].replace(b".", b"").lstrip(b"0")) for text in texts} == {9}


@pytest.mark.parametrize("value", [-1, np.nan, np.inf, 1e300])
def test_what_is_no_distance_is_refused(value):
    with pytest.raises(MirexError, match="from 0 up"):
        full_rows(np.array([[1, value]]), 0)


def test_the_full_form():
    assert full_header("x", ["/a.wav", "/b.wav"]) == b"x\n1\t/a.wav\n2\t/b.wav\nQ/R\t1\t2\n"
    text = bytes(full_rows(np.array([[0, 1.5, 2**-10], [120, 2**-20, 2**40]]), 9))
    assert text == (
        b"10\t0\t1.50000000\t0.000976562500\n11\t120.000000\t9.53674316e-07\t1.09951163e+12\n"
    )


def test_the_sparse_form():
    names = SparseText(["/x/a.wav", "é.wav", "y/c.wav"])
    text = names.rows(np.array([[2, 0]], np.int32), np.array([[0, 0.25]], np.float32), 1)
    assert bytes(text).decode() == "é.wav\tc.wav,0\ta.wav,0.250000000\n"
