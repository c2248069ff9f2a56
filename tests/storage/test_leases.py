import random
from dataclasses import replace

import pytest

from facetry.errors import InvalidInput, TooManyRequests
from facetry.settings import Limits
from facetry.storage.job import BATCH, NewJob, Turn
from facetry.storage.leases import MAX_FAILURES, Leases
from facetry.storage.stores import Stores


@pytest.fixture
def leases(stores):
    return Leases(stores)


@pytest.fixture
def tx(stores):
    with stores.database.write() as transaction:
        yield transaction


@pytest.fixture
def submit(stores, tx):
    return lambda corpus="c", **more: stores.jobs.submit(tx, NewJob("kind", corpus, **more), "w").id


def test_a_job_is_claimed_once(leases, tx, submit):
    job = submit()
    assert leases.claim(tx, job).attempts == 1
    assert leases.claim(tx, job) is None


def test_an_expired_claim_is_fenced_out(stores, settings, leases, tx, submit):
    job = submit()
    stale = Leases(Stores(replace(settings, lease_seconds=-1), migrated=True)).claim(tx, job)
    assert leases.expired(tx) == [stale]
    leases.take_back(tx, stale)
    current = leases.claim(tx, job)
    assert not leases.renew(tx, stale, (0.9, "late"))
    leases.fail(tx, stale, InvalidInput("late", "Too late."))
    leases.release(tx, stale)
    assert not leases.holds(tx, stale)
    assert leases.holds(tx, current)
    assert stores.jobs.get(tx, "w", job) == current
    assert leases.expired(tx) == []


def test_crashes_fail_a_job_and_shutdowns_do_not(stores, leases, tx, submit):
    job = submit()
    for _ in range(5):
        leases.release(tx, leases.claim(tx, job))
    for _ in range(MAX_FAILURES):
        leases.crash(tx, leases.claim(tx, job), "it exited")
    failed = stores.jobs.get(tx, "w", job)
    assert (failed.status, failed.error["code"], failed.attempts) == ("failed", "crashed", 8)


def test_a_parent_resumes_after_its_children_with_their_results(stores, leases, tx, submit):
    job = submit(turn=Turn.CHANGE)
    leases.fan_out(tx, leases.claim(tx, job), [NewJob("part", "c")] * 3, {"a": 1}, 0.9, "working")
    children = leases.claimable(tx, BATCH)
    for number, child in reversed(list(enumerate(children))):
        assert leases.claim(tx, job) is None
        leases.succeed(tx, leases.claim(tx, child), {"part": number}, None)
    parent = leases.claim(tx, job)
    assert leases.children_results(tx, parent) == [{"part": 0}, {"part": 1}, {"part": 2}]
    assert (parent.attempts, parent.fraction) == (1, pytest.approx(0.9))
    assert [found.id for found in stores.jobs.page(tx, "w", 10)] == [job]


@pytest.mark.parametrize("ending", ["failed", "cancelled"])
def test_a_family_ends_together(stores, leases, tx, submit, ending):
    job = submit()
    leases.fan_out(tx, leases.claim(tx, job), [NewJob("part", "c")] * 3, {}, 0.9, "working")
    first, second = (leases.claim(tx, child) for child in leases.claimable(tx, BATCH)[:2])
    if ending == "failed":
        leases.fail(tx, first, InvalidInput("bad_row", "Row 7."))
        assert stores.jobs.get(tx, "w", job).error["detail"] == "Row 7."
    else:
        stores.jobs.cancel(tx, "w", job)
    assert stores.jobs.get(tx, "w", job).status == ending
    assert not leases.holds(tx, second)
    assert leases.claimable(tx, BATCH) == []


def test_a_job_waits_for_the_one_that_it_names(stores, leases, tx, submit):
    first = submit("one")
    second = submit("two", after=first)
    assert leases.claimable(tx, BATCH) == [first]
    stores.jobs.cancel(tx, "w", first)
    assert leases.claimable(tx, BATCH) == [second]


def must_follow(later, earlier):
    turns = (later.turn, earlier.turn)
    conflict = Turn.ERASE in turns or (earlier.turn == Turn.CHANGE and later.turn != Turn.SNAPSHOT)
    return conflict and later.corpus == earlier.corpus and later.number > earlier.number


def test_in_any_order_of_events_every_job_is_published_exactly_when_its_turn_comes(stores, leases):
    chance, published, unfinished, ended = random.Random(0), [], {}, []
    stores.jobs.publish = lambda job, queue: published.append(job)
    for step in range(200):
        with stores.database.write() as tx:
            if step < 80 and chance.random() < 0.7:
                new = NewJob("kind", chance.choice("ab"), turn=chance.choice(list(Turn)))
                job = stores.jobs.submit(tx, new, "w")
                unfinished[job.id] = job
            elif ready := sorted(set(published) & set(unfinished), key=published.index):
                ended.append(unfinished.pop(chance.choice(ready)).id)
                leases.succeed(tx, leases.claim(tx, ended[-1]), {}, None)
        waiting = unfinished.values()
        due = {job.id for job in waiting if not any(must_follow(job, other) for other in waiting)}
        assert set(published) & set(unfinished) == due
    with stores.database.read() as tx:
        assert [job.id for job in stores.jobs.page(tx, "w", 1000, finished_after=0)] == ended
    assert not unfinished


def test_the_limit_on_queued_jobs_is_for_each_key(settings):
    stores = Stores(replace(settings, limits=Limits(queued_jobs=2)))
    with stores.database.write() as tx:
        first, *_ = (stores.jobs.submit(tx, NewJob("kind", "c"), "w", key) for key in "aab")
        with pytest.raises(TooManyRequests):
            stores.jobs.submit(tx, NewJob("kind", "c"), "w", "a")
        Leases(stores).claim(tx, first.id)
        stores.jobs.submit(tx, NewJob("kind", "c"), "w", "a")
