from contextlib import contextmanager

import pytest

import evalstats as es


@contextmanager
def refused(code):
    """Expects the error with this code."""
    with pytest.raises(es.EvalstatsError) as caught:
        yield caught
    assert caught.value.code == code
