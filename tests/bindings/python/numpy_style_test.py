import fleetfft
import numpy
import pytest

pytestmark = pytest.mark.serial
NAMES = ["fftn", "ifftn", "rfftn", "irfftn"]


def input_for(name, noise, shape, precision=64):
    return noise(shape, f"float{precision}" if name == "rfftn" else f"complex{2 * precision}")


@pytest.mark.parametrize("name", NAMES)
def test_keeps_the_library_and_the_precision(xp, noise, name):
    given = input_for(name, noise, (6, 10, 8), 32)
    array = xp.of(given)
    found = getattr(fleetfft, name)(array)
    assert type(found) is type(array)
    assert xp.to_numpy(found).dtype == ("float32" if name == "irfftn" else "complex64")
    xp.expect_near(found, getattr(numpy.fft, name)(given), 1e-6)
    xp.expect_near(array, given, 0)


@pytest.mark.host
@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    ("shape", "arguments"),
    [
        ((7,), {"norm": "ortho"}),
        ((4, 5, 6), {"axes": (2, 0), "norm": "forward"}),
        ((4, 5, 6), {"s": (7, 3), "axes": (-2, -1)}),
        ((4, 5, 6), {"s": [2, -1, 15], "axes": [0, 1, 2]}),
        ((1, 5, 3), {}),
        ((2, 3, 2, 3, 4), {}),
        ((4, 6), {"s": (4, 4, 5), "axes": (0, 0, 1)}),
        ((0, 6), {"axes": (1,)}),
    ],
)
def test_arguments_are_numpys(xp, noise, name, shape, arguments):
    given = input_for(name, noise, shape)
    xp.expect_near(getattr(fleetfft, name)(xp.of(given), **arguments), getattr(numpy.fft, name)(given, **arguments))


@pytest.mark.parametrize("part", [numpy.s_[1:, ::2, 1:], numpy.s_[1, :, 1::3]])
def test_views(xp, noise, part):
    given = noise((4, 6, 9))
    xp.expect_near(fleetfft.rfftn(xp.of(given)[part].swapaxes(0, 1)), numpy.fft.rfftn(given[part].swapaxes(0, 1)))


@pytest.mark.host
@pytest.mark.parametrize("name", NAMES)
def test_whatever_numpy_takes(noise, name):
    reals = noise((4, 6))
    broadcast = numpy.broadcast_to(reals[0], (4, 6))
    for given in reals.tolist(), reals > 0, (9 * reals).astype("int16"), reals.astype(">f8"), reals[::-1], broadcast:
        numpy.testing.assert_allclose(getattr(fleetfft, name)(given), getattr(numpy.fft, name)(given), atol=1e-13)


def test_out_may_be_strided_or_the_input(xp, noise):
    given = noise((6, 10, 8), complex)
    array = xp.of(given)
    for out in xp.of(0 * given), xp.of(noise((6, 10, 16), complex))[..., ::2], array:
        assert fleetfft.fftn(array, out=out) is out
        xp.expect_near(out, numpy.fft.fftn(given))


def test_plans_are_cached(xp, noise, monkeypatch):
    planned = []
    plan = fleetfft.Plan.__init__
    monkeypatch.setattr(fleetfft.Plan, "__init__", lambda *given, **options: planned.append(plan(*given, **options)))
    for _ in range(2):
        fleetfft.clear_plan_cache()
        for _ in range(3):
            fleetfft.fftn(xp.of(noise((6, 10, 8), complex)))
    assert len(planned) == 2


def test_bad_arguments(xp, noise):
    array = xp.of(noise((4, 6), complex))
    for error, function, arguments in [
        (TypeError, fleetfft.rfftn, {}),
        (TypeError, fleetfft.fftn, {"s": (4.5, 6)}),
        (TypeError, fleetfft.fftn, {"out": xp.of(noise((4, 6)))}),
        (ValueError, fleetfft.fftn, {"out": xp.of(noise((6, 4), complex))}),
        (ValueError, fleetfft.fftn, {"norm": "none"}),
        (ValueError, fleetfft.fftn, {"s": (4,), "axes": (0, 1)}),
        (ValueError, fleetfft.ifftn, {"s": (0, 6)}),
        (IndexError, fleetfft.fftn, {"axes": (2,)}),
    ]:
        with pytest.raises(error):
            function(array, **arguments)
