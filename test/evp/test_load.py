"""The provider among threads, reloaded, short of memory or randomness, and across fork."""

import pytest

from support.sanitizers import ADDRESS, THREAD, sanitized


def test_threads_get_the_results_that_one_thread_gets(each_backend):
    each_backend.run_program("threads")


@pytest.mark.slow
def test_threads_do_not_race(each_backend):
    sanitized(each_backend, THREAD).run_program("threads")


def test_an_error_can_be_printed_after_the_module_is_gone(target):
    printed = target.run_program("reloads", 3, text=True).stdout
    assert "provider/ciphers/settings.h" in printed
    assert 'setting "keylen"' in printed


@pytest.mark.slow
def test_a_thousand_loads_leak_nothing(target):
    sanitized(target, ADDRESS).run_program("reloads", 1000)


@pytest.mark.parametrize(
    "variant",
    [pytest.param(None, id="plain"), pytest.param(ADDRESS, id="asan", marks=pytest.mark.slow)],
)
def test_every_allocation_may_fail(target, variant):
    built = sanitized(target, variant) if variant else target
    loading, using, ciphers = map(int, built.run_program("allocations").stdout.split())
    assert loading >= 1
    assert using >= 4 * ciphers  # a context and its duplicate, in each direction


def test_forked_processes_never_draw_the_same_iv(target):
    ivs = target.run_program("random_ivs", "fork").stdout.split()
    assert len(ivs) == 2 * (2**6 - 1)  # two ways to draw, and six generations that double
    assert len(set(ivs)) == len(ivs)


def test_nothing_is_encrypted_without_random_bytes_for_the_iv(target):
    target.run_program("random_ivs", "starve")


def test_a_failing_system_makes_the_host_an_ordinary_program(target):
    target.run_program("host_faults")


def test_rare_calls_are_answered_or_refused_with_a_reason(each_backend):
    each_backend.run_program("rare_calls", each_backend.module)
