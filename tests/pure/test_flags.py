import pytest

import pykernels as pk


def test_pack_flags_follow_webgl_pack_until_they_are_set():
    with pk.flags.override(WEBGL_PACK=False):
        assert not pk.flags.WEBGL_PACK_CLIP
        pk.flags.WEBGL_PACK_CLIP = True
        assert (pk.flags.WEBGL_PACK_CLIP, pk.flags.WEBGL_PACK_NORMALIZATION) == (True, False)
        del pk.flags.WEBGL_PACK_CLIP
        assert not pk.flags.WEBGL_PACK_CLIP
    assert pk.flags.WEBGL_PACK_CLIP


def test_an_override_ends_with_an_exception():
    with pytest.raises(KeyError), pk.flags.override(FUSION=False):
        raise KeyError
    assert pk.flags.FUSION


@pytest.mark.parametrize(
    ("name", "value", "error"),
    [
        ("FUSE", True, AttributeError),
        ("FUSION", "false", TypeError),
        ("WEBGL_MAX_TEXTURE_SIZE", 100, ValueError),
    ],
)
def test_a_bad_flag_raises_and_changes_nothing(name, value, error):
    before = repr(pk.flags)
    with pytest.raises(error, match=name):
        setattr(pk.flags, name, value)
    with pytest.raises(error, match=name), pk.flags.override(DEBUG=True, **{name: value}):
        pass
    assert repr(pk.flags) == before
