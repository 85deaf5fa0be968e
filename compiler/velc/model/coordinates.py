"""The blocks of coordinates that a proof follows, in their one order."""

from attrs import frozen


@frozen
class Blocks:
    """How many entries each block has.

    Block       In the proof                    In the controller
    states      swept                           read, unless hidden
    past        swept: commands in flight       kept
    memory      swept: estimates, integrators   kept, as z
    parameters  constant                        unknown
    outputs     functions of the others         read

    The first three *move*, and are followed as differences from a reference. The sweep's coordinates are 1, the moving
    blocks, then the parameters less their middles. The columns of an edge's tables are the moving blocks, then the
    outputs.
    """

    states: int
    past: int
    memory: int
    parameters: int
    outputs: int

    @property
    def moving(self) -> int:
        return self.states + self.past + self.memory

    @property
    def columns(self) -> int:
        return self.moving + self.outputs

    @property
    def coordinates(self) -> int:
        return 1 + self.moving + self.parameters

    @property
    def of_states(self) -> slice:
        """Where the block stands among the sweep's coordinates. The next three are the same for theirs."""
        return slice(1, 1 + self.states)

    @property
    def of_past(self) -> slice:
        return slice(1 + self.states, 1 + self.states + self.past)

    @property
    def of_moving(self) -> slice:
        return slice(1, 1 + self.moving)

    @property
    def of_parameters(self) -> slice:
        return slice(1 + self.moving, self.coordinates)
