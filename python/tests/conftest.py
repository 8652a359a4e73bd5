import importlib
import os
import tempfile
from collections.abc import Iterator
from types import ModuleType

import pytest


@pytest.fixture(scope="session", autouse=True)
def own_cache() -> Iterator[None]:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["ECHELON_CACHE_DIR"] = folder
        yield


def on_gpu(name: str) -> ModuleType:
    try:
        framework = importlib.import_module(name)
        if framework.cuda.is_available():
            return framework
    except ImportError:
        pass
    if os.environ.get("ECHELON_REQUIRE_GPU") == "1":
        pytest.fail(f"ECHELON_REQUIRE_GPU is 1, but there is no GPU with {name}")
    pytest.skip(f"there is no GPU with {name}")


@pytest.fixture
def torch() -> ModuleType:
    return on_gpu("torch")


@pytest.fixture
def cupy() -> ModuleType:
    return on_gpu("cupy")
