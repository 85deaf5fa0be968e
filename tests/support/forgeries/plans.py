"""The plan against the task's graph."""

from support.forge import END, Leg, claim
from support.forgeries.registry import WALK, forgery
from velc.controller import Label

ERRANDS = WALK + "init x = 0  task achieve (x >= 0.5); achieve (x <= -0.5); achieve (x >= 0.5)"
PATROL = WALK + "init x = 0  task repeat (achieve (x >= 0.2); achieve (x <= -0.2))"


@forgery("does not begin with the task's first stage")
def a_skipped_first_goal(forged):
    return claim(ERRANDS, Leg(2, 1, 1)) if forged else claim(ERRANDS, Leg(0, 1, 1), Leg(1, 2, -1), Leg(2, 2, 1))


@forgery("does not follow `achieve \\(x >= 0.5\\)`")
def a_skipped_goal(forged):
    return claim(ERRANDS, Leg(0, 1, 1), *[Leg(1, 2, -1)] * (not forged), Leg(2, 2, 1))


@forgery("the plan stops after `achieve \\(x <= -0.5\\)`")
def a_skipped_last_goal(forged):
    return claim(ERRANDS, Leg(0, 1, 1), Leg(1, 2, -1), *[Leg(2, 2, 1)] * (not forged))


@forgery("the plan stops after")
def an_endless_task_that_ends(forged):
    return claim(PATROL, Leg(0, 1, 0.3, -1), Leg(1, 1, -0.3, -1, then=END if forged else 0))


@forgery("does not follow")
def a_loop_round_half_of_the_lap(forged):
    return claim(PATROL, Leg(0, 1, 0.3, -1), Leg(1, 1, -0.3, -1, then=1 if forged else 0))


@forgery("does not follow")
def a_finite_task_that_never_ends(forged):
    return claim(WALK + "init x = 0  task achieve (x >= 0.2)", Leg(0, 1, 0.3, -1, then=0 if forged else END))


@forgery("names a stage that the task lacks")
def a_stage_that_does_not_exist(forged):
    return claim(ERRANDS, Leg(0, 1, 1), Leg(1, 2, -1), Leg(2, 2, 1)).with_segment(1, stage=3 if forged else 1)


@forgery("4 steps do not meet the `within` or `for`")
def a_missed_deadline(forged):
    return claim(WALK + "period 0.1  init x = 0  task achieve (x >= 1) within 0.39 s", Leg(0, 3 + forged, 0.5))


@forgery("3 steps do not meet the `within` or `for`")
def a_stay_that_is_too_short(forged):
    return claim(WALK + "period 0.1  init x = 0  task stay (x <= 1) for 0.31 s", Leg(0, 4 - forged))


@forgery("6 steps do not meet the `within` or `for`")
def a_stay_that_begins_too_late(forged):
    return claim(WALK + "init x = 0  task stay (x <= 1) within 2 steps for 3 steps", Leg(0, 5 + forged))


@forgery("2 steps do not meet the `within` or `for`")
def an_endless_stay_that_begins_too_late(forged):
    text = WALK + "init x = 0  task stay (x <= 1) within 1 step"
    return claim(text, Leg(0, 1 + forged), Leg(1, 1, gain=-1, then=1))


@forgery("stay .* may not hold in step 1")
def a_stay_that_misses_its_first_step(forged):
    return claim(WALK + "init x = 0  task stay (x >= 1.5) for 2 steps", Leg(0, 4 - forged, 1))


@forgery("ensure .* may not hold in step 0")
def an_ensure_broken_at_the_first_step(forged):
    return claim(WALK + f"init x = {0 if forged else 0.5}  task achieve true ensure (x >= 0.5)", Leg(0, 1, 1))


@forgery("ensure .* may not hold in step 1")
def an_ensure_broken_at_the_last_step(forged):
    return claim(WALK + "init x = 0  task achieve true ensure (x <= 1.5)", Leg(0, 2, 1 if forged else 0.7))


@forgery("achieve .* may not hold")
def the_other_side_of_a_choice(forged):
    return claim(WALK + "init x = 0  task achieve (x >= 0.5) or achieve (x <= -0.5)", Leg(int(forged), 1, 1))


@forgery("stay .* may not hold in step 0")
def an_endless_stay_that_misses_its_first_step(forged):
    text = WALK + f"init x = {0.6 if forged else 0.4}  task stay (x <= 0.5) within 0 steps"
    return claim(text, Leg(0, 1, gain=-1, then=0))


@forgery("ensure .* may not hold in step 1")
def a_later_ensure_that_holds_only_in_init(forged):
    text = WALK + "init x = 0  task achieve true; (achieve true ensure (x <= 0.5))"
    return claim(text, Leg(0, 1, 0.6 if forged else 0.4), Leg(1, 1, -1))


def _labelled(forged, label):
    made = claim(PATROL, Leg(0, 1, 0.3, -1), Leg(1, 1, -0.3, -1, then=0))
    return made.with_segment(1, label=label if forged else Label(1, ends=True))


@forgery("does not tell its caller the truth")
def a_label_of_another_stage(forged):
    return _labelled(forged, Label(0, ends=True))


@forgery("does not tell its caller the truth")
def a_label_that_hides_the_end_of_a_stage(forged):
    return _labelled(forged, Label(1, ends=False))


@forgery("does not tell its caller the truth")
def a_label_that_waits(forged):
    return _labelled(forged, Label(1, ends=True, waits=True))


@forgery("does not tell its caller the truth")
def no_label(forged):
    return _labelled(forged, None)


@forgery("does not tell its caller the truth")
def an_endless_stay_that_is_said_to_end(forged):
    made = claim(WALK + "init x = 0  task achieve true; stay true", Leg(0, 1), Leg(1, 1), Leg(2, 1, gain=-1, then=2))
    return made.with_segment(1, label=Label(1, ends=forged)).with_segment(2, label=Label(1, ends=False))


@forgery("does not follow `achieve \\(x >= 0.5\\)`")
def a_second_branch_that_skips_a_goal(forged):
    return claim(ERRANDS, Leg(0, 1, 1, then=[(1, 1, 1), (None, None, 1 + forged)]), Leg(1, 2, -1), Leg(2, 2, 1))


@forgery("does not begin with the task's first stage")
def a_second_start_that_skips_a_goal(forged):
    legs = Leg(0, 1, 1), Leg(1, 2, -1), Leg(2, 3, 1)
    return claim(ERRANDS, *legs, guards=[(0, 1, 0), (None, None, int(forged))])
