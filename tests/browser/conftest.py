import dataclasses

import devices
import pytest
from hypothesis import HealthCheck, settings

import pykernels as pk
from pykernels.backends.current import get_device
from pykernels.schedule import evaluate

pytest.register_assert_rewrite("support")

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=HealthCheck
)
settings.load_profile("seeded")

FLAG_SETTINGS = {
    "default": {},
    "unpacked": {"WEBGL_PACK": False},
    "unfused": {"FUSION": False},
    "baked-shapes": {"WEBGL_USE_SHAPES_UNIFORMS": False},
    "small-textures": {"WEBGL_MAX_TEXTURE_SIZE": 64},
}


def _where_it_matters(name):
    return pytest.param(name, marks=[pytest.mark.webgl] * (name == "small-textures"))


@pytest.fixture(params=map(_where_it_matters, FLAG_SETTINGS))
def each_flag_setting(request):
    with pk.flags.override(**FLAG_SETTINGS[request.param]):
        yield


@pytest.fixture
def faults():
    with devices.wrapped() as controls:
        yield controls


@pytest.fixture
def fresh_plans():
    """For a test that changes how plans are made."""
    evaluate.forget_plans()
    yield
    evaluate.forget_plans()


@pytest.fixture(params=[4, 2, 1])
def render_targets(request, monkeypatch, fresh_plans):
    """The device claims fewer than it has, as phones do."""
    most = min(request.param, get_device().info.max_render_targets)
    info = dataclasses.replace(get_device().info, max_render_targets=most)
    monkeypatch.setattr(get_device(), "info", info)
