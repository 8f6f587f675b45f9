import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st

from evac.engine.core.arrays import angle_of


@given(st.floats(-np.pi, np.pi))
@example(0.0)
@example(np.pi)
def test_the_quick_angle_is_the_true_one(angle):
    direction = np.exp(1j * np.array([angle])).astype(np.complex64)
    assert abs(angle_of(direction) - np.angle(direction)) < 1e-4
