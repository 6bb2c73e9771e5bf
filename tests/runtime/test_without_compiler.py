"""With NUMBA_DISABLE_JIT=1, kernels run as Python and give the same answers."""

import pickle
from pathlib import Path

import pytest

from tests.runtime.small_jobs import JOBS


def approximately(value):
    if isinstance(value, list | tuple):
        return type(value)(map(approximately, value))
    return pytest.approx(value, nan_ok=True) if isinstance(value, float) else value


def test_every_algorithm_gives_the_compiled_answer(printed, tmp_path):
    script = """
        import pickle, sys, warnings
        from pathlib import Path

        sys.path.append(sys.argv[1])
        from tests.runtime.small_jobs import JOBS

        warnings.simplefilter("error", RuntimeWarning)
        Path(sys.argv[2]).write_bytes(pickle.dumps({name: job() for name, job in JOBS.items()}))
    """
    printed(script, Path(__file__).parents[2], tmp_path / "answers", NUMBA_DISABLE_JIT=1)
    answers = pickle.loads((tmp_path / "answers").read_bytes())
    for name, job in JOBS.items():
        assert answers[name], name
        assert answers[name] == approximately(job()), name
