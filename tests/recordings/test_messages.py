import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recordings.marks import Event, LabelChange
from recordings.messages import Declaration, Samples, decode, encode, rows

times = st.floats(-1e9, 1e9)
values = st.text() | st.integers() | times


@given(
    st.builds(LabelChange, st.text(), times, st.none() | values)
    | st.builds(Event, st.text(), times, st.dictionaries(st.text(), values))
)
def test_marks_survive_the_wire(mark):
    assert decode(encode(mark)) == mark


@given(st.lists(st.tuples(times, st.floats(), st.floats()), min_size=1))
def test_samples_survive_the_wire(table):
    table = np.array(table)
    stream = decode(encode(Declaration(3, "aircraft", "aircraft", ("a", "b"), False)))
    samples = decode(encode(Samples(3, 7, table[:, 0], table[:, 1:].tobytes())))
    np.testing.assert_array_equal(np.column_stack([samples.time_s, rows(samples, stream)]), table)


@given(st.sampled_from([b"", b"S", b"D", b"L", b"E", b'E{"name":', b"L[["]), st.binary(max_size=20))
def test_junk_is_refused_with_one_kind_of_error(start, junk):
    with pytest.raises(ValueError):
        decode(start + junk)


def test_a_stream_name_cannot_be_a_path():
    with pytest.raises(ValueError):
        decode(encode(Declaration(0, "../notes", "aircraft", ("a",), False)))
