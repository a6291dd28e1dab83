import pytest
from hypothesis import HealthCheck, settings

import pykernels as pk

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


@pytest.fixture(params=FLAG_SETTINGS)
def each_flag_setting(request):
    with pk.flags.override(**FLAG_SETTINGS[request.param]):
        yield
