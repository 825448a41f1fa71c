import functools

import pytest
from miniature import write_course


@pytest.fixture
def course(tmp_path):
    return functools.partial(write_course, tmp_path)
