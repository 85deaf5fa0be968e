"""The emitted C in Gymnasium's own mountain car."""

import gymnasium
import pytest
from examples.compiled import Compiled
from examples.gymnasium.reach_flag import TASK, episodes, play, summary

from support.programs import need


@pytest.fixture(scope="module")
def controller(built):
    need("cc")
    return Compiled(built(TASK))


def test_the_flag_is_reached_from_every_seed_and_both_ends(controller):
    played = list(episodes(controller))
    starts = {episode.start for episode in played}
    assert len(starts) == 102 and (min(starts), max(starts)) == pytest.approx((-0.6, -0.4))
    assert [episode for episode in played if not episode.reached_flag] == []
    assert min(episode.reward for episode in played) > gymnasium.spec("MountainCarContinuous-v0").reward_threshold
    assert "102 of 102" in summary(played)


def test_a_start_that_the_proof_does_not_cover_is_refused(controller):
    episode = play(controller, start=0.2)
    assert (episode.reached_flag, episode.steps) == (False, 0)
