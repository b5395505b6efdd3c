"""The pytest plugin, as a user's project meets it."""

import pytest

import compat

NAMES = compat.available_backends()


def test_fixtures_and_markers(pytester):
    pytester.makepyfile(f"""
        import compat, pytest

        def test_active(compat_backend):
            assert compat.backend_of(compat.ones(1)) is compat_backend

        def test_device(compat_device):
            assert compat.device_of(compat.ones(1, device=compat_device)) == compat_device

        @pytest.mark.compat_only({NAMES[0].upper()!r})
        def test_only():
            assert compat.get_backend().name == {NAMES[0]!r}

        @pytest.mark.compat_skip({NAMES[0]!r}, reason="not here")
        def test_skip(compat_backend):
            assert compat_backend.name != {NAMES[0]!r}

        @pytest.mark.compat_xfail({NAMES[0]!r}, reason="known")
        def test_xfail(compat_backend):
            assert compat_backend.name != {NAMES[0]!r}
    """)
    others = len(NAMES) - 1
    outcomes = pytester.runpytest_subprocess(
        "--strict-markers", "-k", "not device or cpu"
    ).parseoutcomes()
    assert (outcomes["passed"], outcomes["skipped"], outcomes["xfailed"]) == (
        3 + 4 * others,
        1 + others,
        1,
    )
    pytester.runpytest_subprocess("--compat-backend", NAMES[0], "-k", "active").assert_outcomes(
        passed=1
    )


def test_other_tests_are_left_alone(pytester):
    pytester.makepyfile(
        "import sys\ndef test_plain(): assert not {'torch', 'paddle'} & set(sys.modules)"
    )
    pytester.runpytest_subprocess().assert_outcomes(passed=1)


def test_a_missing_framework_fails_the_run(pytester):
    pytester.makeconftest("import sys; sys.modules['torch'] = sys.modules['paddle'] = None")
    pytester.makepyfile("def test_needs_one(compat_backend): pass")
    result = pytester.runpytest_subprocess("--compat-backend", "paddle")
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    result.stderr.fnmatch_lines(["*--compat-backend paddle:*"])
    result = pytester.runpytest_subprocess()
    result.assert_outcomes(errors=1)
    result.stdout.fnmatch_lines(["*found neither*"])


USES_ONE = "import compat\ndef test_it(compat_backend): assert compat.ones(1).item() == 1"


@pytest.mark.parametrize("name", NAMES)
def test_one_framework(pytester, name):
    hidden = {"torch": "paddle", "paddle": "torch"}[name]
    pytester.makeconftest(f"import sys; sys.modules[{hidden!r}] = None")
    pytester.makepyfile(USES_ONE + "\ndef test_parity(): compat.testing.assert_parity(abs, 1)")
    result = pytester.runpytest_subprocess("-v", "-rs")
    result.assert_outcomes(passed=1, skipped=1)
    result.stdout.fnmatch_lines([f"*test_it?{name}? PASSED*", f"*{hidden} is missing*"])


def test_a_broken_framework_fails_its_own_tests_only(pytester):
    pytester.makepyfile(**{"paddle/__init__": "raise OSError('libpaddle.so is damaged')"})
    pytester.makepyfile(**{"paddle/base/core": ""})
    pytester.makepyfile(USES_ONE)
    result = pytester.runpytest_subprocess()
    result.assert_outcomes(passed=int("torch" in NAMES), errors=1)
    result.stdout.fnmatch_lines(["*paddle is installed but failed to load*is damaged*"])


def test_under_xdist(pytester):
    pytester.makepyfile(USES_ONE + "\ndef test_device(compat_device): pass")
    result = pytester.runpytest_subprocess("-n", "2", "-k", "test_it or cpu")
    result.assert_outcomes(passed=2 * len(NAMES))
