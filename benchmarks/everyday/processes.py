"""Converters, heat, levels and valves."""

from everyday.sketch import Draw, Sketch


def buck_converter(d: Draw) -> Sketch:
    return Sketch(
        "A buck converter on a loose 48 V bus raises its output into an unknown load.",
        f"""
        period {d.choice([1e-5, 2e-5])}
        state vout, il  # V, A
        input duty in [0, 0.95]
        parameter vin in {d.known(48, 0.12)}  # V
        parameter inductance in {d.known(1e-4, 0.2)}  # H
        parameter capacitance in {d.known(3.3e-4, 0.2)}  # F
        parameter load in {d.known(6)}  # ohm
        disturbance draw in {d.around_zero(0.08)}  # A
        der vout = (il - vout / load - draw) / capacitance
        der il = (duty * vin - vout - 0.08 * il) / inductance
        """,
        moves={"vout": (d.about(16, 1.15), d.about(24, 1.1))},
        seconds=d.about(0.003),
        errors={"vout": 0.03, "il": 0.1},
        unmeasured=["il"],
        limited=["vout", "il"],
        most_delay=1,
    )


def boost_converter(d: Draw) -> Sketch:
    return Sketch(
        "A boost converter on a battery raises its output into an unknown load.",
        f"""
        period {d.choice([2e-5, 4e-5])}
        state vout, il  # V, A
        input duty in [0.05, 0.9]
        parameter battery in {d.known(12, 0.1)}  # V
        parameter inductance in {d.known(2.2e-4, 0.2)}  # H
        parameter load in {d.known(20, 0.2)}  # ohm
        disturbance draw in {d.around_zero(0.03)}  # A
        der vout = ((1 - duty) * il - vout / load - draw) / {d.about(4.7e-4)}
        der il = (battery - (1 - duty) * vout - 0.1 * il) / inductance
        """,
        moves={"vout": (d.about(21, 1.08), d.about(28, 1.08))},
        seconds=d.about(0.008),
        errors={"vout": 0.03, "il": 0.06},
        unmeasured=["il"],
        limited=["vout", "il"],
        near={"il": 2.5},
        most_delay=1,
    )


def oven(d: Draw) -> Sketch:
    return Sketch(
        "An oven warms to a set temperature through a slow element, in a room of unknown temperature.",
        f"""
        period {d.choice([2, 5])}
        state air, element  # degrees C
        input power in [0, 3000]  # W
        parameter capacity in {d.known(4000)}  # J/K
        parameter loss in {d.known(7, 0.2)}  # W/K
        parameter room in [15, {d.about(28, 1.15):g}]  # degrees C
        disturbance draught in {d.around_zero(10)}  # W
        let flow = {d.about(25):g} * (element - air)
        der air = (flow - loss * (air - room) + draught) / capacity
        der element = (power - flow) / 700
        """,
        moves={"air": (d.about(120, 1.1), d.about(175, 1.1))},
        seconds=d.about(700),
        errors={"air": 0.25, "element": 1},
        unmeasured=["element"],
        limited=["air", "element"],
        most_delay=3,
    )


def heat_exchanger(d: Draw) -> Sketch:
    return Sketch(
        "A steam valve sets the temperature of water, which is measured some way down the pipe.",
        f"""
        period {d.choice([0.5, 1])}
        state water, shell  # degrees C
        input valve in [0, 100]  # per cent
        parameter gain in {d.known(0.9, 0.15)}  # K for each per cent
        parameter lag in {d.known(18)}  # s
        parameter inlet in [12, {d.about(18, 1.15):g}]  # degrees C
        disturbance steam in {d.around_zero(0.4)}  # K
        der water = (shell - water) / lag
        der shell = (inlet + gain * valve + steam - shell) / {d.about(6):g}
        """,
        moves={"water": (d.about(45, 1.1), d.about(62, 1.08))},
        seconds=d.about(130),
        errors={"water": 0.1, "shell": 0.3},
        unmeasured=["shell"],
        limited=["water"],
        most_delay=8,
    )


def tank(d: Draw) -> Sketch:
    return Sketch(
        "A pump raises the level of a tank, with a drain of uncertain size and an unknown steady draw.",
        f"""
        period {d.choice([2, 4])}
        state level, inflow  # m, l/s
        input pump in [0, 20]  # l/s
        parameter drain in {d.known(4)}  # l/s at 1 m
        parameter draw in {d.up_to(1.5)}  # l/s
        parameter wear in {d.known(0.9, 0.1)}
        disturbance splash in {d.around_zero(0.1)}  # l/s
        der level = (inflow - drain * sqrt(level) - draw + splash) / {d.about(700):g}
        der inflow = (wear * pump - inflow) / {d.about(4):g}
        """,
        moves={"level": (d.about(1, 1.15), d.about(1.6, 1.15))},
        seconds=d.about(520),
        errors={"level": 0.004, "inflow": 0.1},
        unmeasured=["level", "inflow"],
        outputs="output pressure = 9.81 * level within 0.04  # kPa",
        limited=["level"],
        most_delay=3,
    )


def two_tanks(d: Draw) -> Sketch:
    return Sketch(
        "A pump fills an upper tank, which drains into a lower one, whose level must be held.",
        f"""
        period {d.choice([0.5, 1])}
        state lower, upper  # cm
        input volts in [0, 22]
        parameter pump in {d.known(3.3, 0.12)}  # cm^3/s for each volt
        parameter upper_hole in {d.known(0.18, 0.12)}  # cm^2
        parameter lower_hole in {d.known(0.18, 0.12)}  # cm^2
        disturbance bubbles in {d.around_zero(0.2)}  # cm^3/s
        let fall = upper_hole * sqrt(2 * 981 * upper)
        der lower = (fall - lower_hole * sqrt(2 * 981 * lower)) / 15.5
        der upper = (pump * volts - fall + bubbles) / 15.5
        """,
        moves={"lower": (d.about(10, 1.15), d.about(16, 1.15))},
        seconds=d.about(100),
        errors={"lower": 0.06, "upper": 0.08},
        unmeasured=["upper"],
        limited=["lower", "upper"],
        near={"upper": 8},
    )


def mixer(d: Draw) -> Sketch:
    return Sketch(
        "Hot and cold water are mixed in a vessel, to a new level and a new temperature at once.",
        f"""
        period {d.choice([0.5, 1])}
        state level, temperature  # m, degrees C
        input hot, cold in [0, 4]  # l/s
        parameter drain in {d.known(2.4, 0.15)}  # l/s at 1 m
        parameter boiler in {d.known(75, 0.08)}  # degrees C
        parameter mains in {d.known(12)}  # degrees C
        disturbance splash in {d.around_zero(0.02)}  # l/s
        der level = (hot + cold - drain * sqrt(level) + splash) / 150
        der temperature = (hot * (boiler - temperature) + cold * (mains - temperature)) / (150 * level)
        """,
        moves={"level": (d.about(0.8, 1.1), d.about(1.15, 1.1)), "temperature": (d.about(36, 1.08), d.about(47, 1.08))},
        seconds=d.about(140),
        errors={"level": 0.003, "temperature": 0.1},
        unmeasured=["level"],
        outputs="output outflow = 2.4 * sqrt(level) within 0.005  # l/s, over a weir",
        limited=["level", "temperature"],
    )


def throttle_valve(d: Draw) -> Sketch:
    return Sketch(
        "An electric throttle opens against its return spring and the torque of the air flow.",
        f"""
        period {d.choice([0.001, 0.002])}
        state plate, rate  # degrees, degrees/s
        input duty in [-1, 1]
        parameter drive in {d.known(45000, 0.2)}  # degrees/s^2 at full duty
        parameter spring in {d.known(90)}  # 1/s^2
        parameter preload in {d.known(5000)}  # degrees/s^2
        disturbance flow in {d.around_zero(150)}  # degrees/s^2
        der plate = rate
        der rate = drive * duty - {d.about(55):g} * rate - spring * plate - preload + flow
        """,
        moves={"plate": (d.about(15), d.about(50))},
        seconds=d.about(0.22),
        errors={"plate": 0.08, "rate": 6},
        unmeasured=["rate"],
        limited=["plate"],
        quiet=["rate"],
    )


def gas_receiver(d: Draw) -> Sketch:
    return Sketch(
        "A control valve raises the pressure in a receiver, from which an unknown flow is drawn.",
        f"""
        period {d.choice([0.1, 0.2])}
        state pressure, stem  # bar, share of its travel
        input demand in [0, 1]
        parameter supply in {d.known(10, 0.08)}  # bar
        parameter draw in {d.known(0.05)}  # 1/s
        parameter lag in {d.known(0.8)}  # s
        disturbance leak in {d.around_zero(0.004)}  # bar/s
        der pressure = {d.about(0.24, 1.15)} * stem * sqrt(supply - pressure) - draw * pressure + leak
        der stem = (demand - stem) / lag
        """,
        moves={"pressure": (d.about(2.7, 1.12), d.about(4, 1.1))},
        seconds=d.about(28),
        errors={"pressure": 0.01, "stem": 0.006},
        unmeasured=["stem"],
        limited=["pressure"],
        most_delay=3,
    )


KINDS = (buck_converter, boost_converter, oven, heat_exchanger, tank, two_tanks, mixer, throttle_valve, gas_receiver)
