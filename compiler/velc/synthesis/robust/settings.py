"""The main tuned numbers of the robust solver, each with its reason."""

from attrs import frozen


@frozen
class Settings:
    # The reference.
    slowness: tuple[float, ...] = (3.0, 8.0, 20.0)  # Times the quickest motion. A PI loop may need many times that.
    driving: tuple[float, ...] = (1.5, 2.5, 1.2)  # The same for a vehicle, whose errors pile up while it is slow.
    ramp: float = 0.1  # About the share of a leg that a vehicle takes to reach its speed.
    quickening: float = 0.72  # The factor by which a proved reference is shortened, for as long as that is proved too.
    quickenings: int = 2
    fewest_steps: int = 10  # That a leg's quickest motion counts as, since an estimate needs samples whatever the rate.
    settling: float = 0.3  # The share of a leg spent in its goal before that is demanded, for the estimates to settle.
    effort: float = 1e-3  # The weight of the commands' size. It only settles what their smoothness leaves open.
    centring: float = 0.85  # The share of a goal's half-width that a reference keeps clear.
    firmness: float = 0.01  # The weight of that, against obeying the plant.
    back_off: float = 1.25  # The room that a reference makes, over the estimated tube.
    give: float = (
        0.1  # In a signal's units: how far a reference can be expected to move from a limit; twice for a command.
    )
    pad: float = 0.05  # The share by which a reference makes more room than the last tube took.

    # The estimate of the tube.
    points: int = 14  # Linearisations along a reference, half as many again for a vehicle. Tuning pays for each.
    farthest: float = 2.0  # In a state's scales: an error that is too great, even where no limit says so.
    distinct: float = 0.3  # The sine of the angle beyond which a parameter's effect needs a load of its own.
    folds: float = 1.0  # How many times a cycle must shrink an error e-fold, while the estimate follows it.
    least_dwell: int = 512  # The fewest steps for which a cycle is followed, since a slow mode may need them.
    pessimism: float = 1.5  # The true errors of linearisation over the estimated, since a proof's ranges have slack.
    sharpness: float = 10.0  # Of the norm that stands for the greatest utilisation.

    # Tuning.
    iterations: int = 25  # Of L-BFGS, for one reference and one set of cells.
    generations: int = 15  # Of the cross-entropy search, where L-BFGS has found no proof.
    spread: float = 2.0  # Of its first logarithms of weights.
    reach: float = 12.0  # How far the logarithm of a weight may move from Bryson's rule.
    comfortable: float = 0.7  # An estimated utilisation at which tuning stops. The true tube is often a fifth wider.
    promising: float = 0.88  # The greatest at which a proof is tried before slower references are.
    hopeful: float = 1.25  # The greatest at which a proof is tried.
    tame: float = 4.0  # The greatest at which its gradient still points to a proof.
    corners: int = 4  # Of the parameters, the worst, that tuning watches besides their middle.

    # Tables.
    gain_error: float = 0.01  # Of the knots, as a share of what each gain adds in a step.
    reference_error: float = 0.05  # The same for the reference and the commands, as a share of their tubes.

    # Cells.
    finest: int = 4  # Cells across each parameter that the first tuning counts on.
    work: int = 8000  # Steps in all cells together. A check sweeps about 5,000 a second.
    most_work: int = 40_000  # The same where that gives no proof. A slow check is better than a refusal.
    halvings: int = 4  # Of a cell that fails, before the controller is blamed.
    overhead: int = 100  # What a cell costs besides its steps, in steps.
    bow: float = 0.1  # The share of a signal's room that the motion within a sub-step may take.
    most_substeps: int = 8
    sweeps: int = 7  # To settle one cell's ranges.
    slack: float = 0.04  # The share by which ranges exceed the tube, so that other rounding gives the same verdict.
    rounds: int = 4  # Of proving, and then moving the reference or tuning again.


SETTINGS = Settings()
