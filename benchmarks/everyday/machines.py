"""Motors, arms, cranes and balancers."""

from everyday.sketch import Draw, Sketch


def dc_motor(d: Draw) -> Sketch:
    return Sketch(
        "A brushed 24 V motor changes its speed, and holds it against an unknown steady load.",
        f"""
        period {d.choice([0.001, 0.002])}
        state speed, current  # rad/s, A
        input volts in [-24, 24]
        parameter resistance in {d.known(1.2)}  # ohm
        parameter inertia in {d.known(1.5e-4)}  # kg m^2
        parameter load in {d.up_to(0.05)}  # N m
        disturbance cogging in {d.around_zero(0.003)}  # N m
        der speed = (0.055 * current - 2e-5 * speed - load + cogging) / inertia
        der current = (volts - resistance * current - 0.055 * speed) / {d.about(0.003)}
        """,
        moves={"speed": (d.about(70), d.about(200))},
        seconds=d.about(0.25),
        errors={"speed": 0.6, "current": 0.06},
        unmeasured=["current"],
        limited=["current"],
    )


def ball_screw(d: Draw) -> Sketch:
    return Sketch(
        "A ball-screw stage carries an unknown part to a position, against a steady cutting force.",
        f"""
        period {d.choice([0.002, 0.004])}
        state position, speed  # mm, mm/s
        state force  # N
        input demand in [-900, 900]  # N
        parameter mass in {d.known(35)}  # kg
        parameter friction in {d.known(0.25)}  # N s/mm
        parameter cutting in {d.around_zero(60)}  # N
        disturbance ripple in {d.around_zero(3)}  # N
        der position = speed
        der speed = 1000 * (force - friction * speed - cutting + ripple) / mass
        der force = (demand - force) / {d.about(0.006)}
        """,
        moves={"position": (0, d.about(120, 1.6))},
        seconds=d.about(0.55),
        errors={"position": 0.01, "speed": 1.5, "force": 8},
        unmeasured=["speed", "force"],
        limited=["position", "speed"],
        quiet=["speed"],
    )


def robot_joint(d: Draw) -> Sketch:
    return Sketch(
        "A robot's shoulder lifts an unknown payload, and holds it against gravity.",
        f"""
        period {d.choice([0.005, 0.01])}
        state joint, rate  # rad, rad/s
        state torque  # N m
        input demand in [-80, 80]  # N m
        parameter payload in {d.known(3)}  # kg
        parameter friction in {d.known(3)}  # N m s
        disturbance cable in {d.around_zero(0.2)}  # N m
        der joint = rate
        der rate = (torque - friction * rate - (2 + 0.6 * payload) * 9.81 * cos(joint) + cable) / (1.8 + 0.36 * payload)
        der torque = (demand - torque) / {d.about(0.015)}
        """,
        moves={"joint": (-d.about(0.3), d.about(0.7))},
        seconds=d.about(1.3),
        errors={"joint": 0.0005, "rate": 0.01, "torque": 0.5},
        unmeasured=["rate", "torque"],
        limited=["joint", "rate"],
        quiet=["rate"],
    )


def belt_drive(d: Draw) -> Sketch:
    return Sketch(
        "A motor turns a drum through an elastic belt, and stops it at an angle against a steady load.",
        f"""
        period {d.choice([0.004, 0.005])}
        state drum, drum_rate, motor, motor_rate  # rad and rad/s, both at the drum
        input torque in [-6, 6]  # N m
        parameter stiffness in {d.known(25, 0.2)}  # N m/rad
        parameter inertia in {d.known(0.02, 0.2)}  # kg m^2
        parameter load in {d.around_zero(0.3)}  # N m
        disturbance ripple in {d.around_zero(0.01)}  # N m
        let belt = stiffness * (motor - drum) + {d.about(0.12)} * (motor_rate - drum_rate)
        der drum = drum_rate
        der drum_rate = (belt - 0.02 * drum_rate - load) / inertia
        der motor = motor_rate
        der motor_rate = (torque - belt - 0.03 * motor_rate + ripple) / 0.015
        """,
        moves={"drum": (0, d.about(1.5))},
        seconds=d.about(0.9),
        errors={"drum": 0.001, "drum_rate": 0.03, "motor": 0.0005, "motor_rate": 0.02},
        unmeasured=["drum_rate", "motor_rate"],
        limited=["drum", "motor_rate"],
        quiet=["drum_rate"],
    )


def antenna(d: Draw) -> Sketch:
    return Sketch(
        "A dish turns to a new bearing and holds it in a steady wind of unknown strength.",
        f"""
        period {d.choice([0.02, 0.05])}
        angle bearing
        state rate  # rad/s
        input torque in [-400, 400]  # N m
        parameter inertia in {d.known(220)}  # kg m^2
        parameter friction in {d.known(90)}  # N m s
        parameter wind in {d.up_to(50)}  # N m
        disturbance gust in {d.around_zero(4)}  # N m
        der bearing = rate
        der rate = (torque - friction * rate + wind * cos(bearing) + gust) / inertia
        """,
        moves={"bearing": (0, d.about(0.8))},
        seconds=d.about(5),
        errors={"bearing": 0.0004, "rate": 0.002},
        unmeasured=["rate"],
        limited=["rate"],
        quiet=["rate"],
    )


def crane(d: Draw) -> Sketch:
    return Sketch(
        "An overhead crane carries a hanging load to another bay. The rope's length is uncertain.",
        f"""
        period {d.choice([0.05, 0.1])}
        state x, v  # m, m/s
        state swing, rate  # rad, rad/s
        input v_cmd in [-1.5, 1.5]  # m/s, to the trolley's drive
        parameter rope in {d.known(5, 0.2)}  # m
        parameter lag in {d.known(0.35)}  # s
        disturbance wind in {d.around_zero(0.008)}  # m/s^2
        let accel = (v_cmd - v) / lag
        der x = v
        der v = accel
        der swing = rate
        der rate = (wind - 9.81 * sin(swing) - accel * cos(swing)) / rope - 0.02 * rate
        """,
        moves={"x": (0, d.about(4.5))},
        seconds=d.about(14, 1.2),
        errors={"x": 0.008, "v": 0.01, "swing": 0.002, "rate": 0.005},
        unmeasured=["v", "rate"],
        limited=["x", "swing"],
        quiet=["swing", "v"],
    )


def hoist(d: Draw) -> Sketch:
    return Sketch(
        "A hoist lifts an unknown load to the next floor and holds it there on the motor.",
        f"""
        period {d.choice([0.02, 0.04])}
        state height, speed  # m, m/s
        state pull  # kN
        input demand in [0, 16]  # kN
        parameter mass in {d.known(0.7, 0.15)}  # t
        parameter lag in {d.known(0.06)}  # s
        disturbance rails in {d.around_zero(0.02)}  # kN
        der height = speed
        der speed = (pull - 0.4 * speed + rails) / mass - 9.81
        der pull = (demand - pull) / lag
        """,
        moves={"height": (0, d.about(3.2))},
        seconds=d.about(5),
        errors={"height": 0.002, "speed": 0.01, "pull": 0.06},
        unmeasured=["speed", "pull"],
        limited=["height", "speed"],
        quiet=["speed"],
    )


def balancer(d: Draw) -> Sketch:
    return Sketch(
        "A two-wheeled robot with an uncertain body rolls to a place, and balances there.",
        f"""
        period {d.choice([0.01, 0.02])}
        state x, v  # m, m/s
        state lean, rate  # rad, rad/s
        input torque in [-8, 8]  # N m
        parameter body in {d.known(10, 0.15)}  # kg
        parameter height in {d.known(0.35, 0.15)}  # m, of the centre of mass
        disturbance floor in {d.around_zero(0.3)}  # N
        let coupling = body * height * cos(lean)
        let inertia = body * height^2 + 0.5
        let push = torque / 0.1 + floor - 1.5 * v + body * height * rate^2 * sin(lean)
        let tip = body * 9.81 * height * sin(lean) - torque
        let det = (4 + body) * inertia - coupling^2
        der x = v
        der v = (inertia * push - coupling * tip) / det
        der lean = rate
        der rate = ((4 + body) * tip - coupling * push) / det
        """,
        moves={"x": (0, d.about(1.5))},
        seconds=d.about(4),
        errors={"x": 0.003, "v": 0.01, "lean": 0.002, "rate": 0.006},
        unmeasured=["v", "rate"],
        outputs=f"parameter bias in {d.around_zero(0.01)}  # rad/s\noutput gyro = rate + bias within 0.005",
        limited=["x", "lean"],
        quiet=["v", "lean"],
    )


def ball_and_beam(d: Draw) -> Sketch:
    return Sketch(
        "A servo tilts a beam, which is not quite level, to roll a ball to a mark.",
        f"""
        period {d.choice([0.02, 0.025])}
        state ball, speed  # m, m/s
        state tilt  # rad
        input demand in [-0.25, 0.25]  # rad
        parameter rolling in {d.known(6.5, 0.15)}  # m/s^2 for each radian
        parameter lag in {d.known(0.08)}  # s
        parameter level in {d.around_zero(0.01)}  # rad
        disturbance dents in {d.around_zero(0.005)}  # m/s^2
        der ball = speed
        der speed = rolling * sin(tilt + level) - 0.05 * speed + dents
        der tilt = (demand - tilt) / lag
        """,
        moves={"ball": (-d.about(0.15), d.about(0.15))},
        seconds=d.about(3),
        errors={"ball": 0.001, "speed": 0.008, "tilt": 0.002},
        unmeasured=["speed"],
        limited=["ball"],
        quiet=["speed"],
    )


def levitator(d: Draw) -> Sketch:
    return Sketch(
        "An electromagnet moves a steel ball to a new gap, and keeps it hanging there.",
        f"""
        period {d.choice([0.001, 0.002])}
        state gap, speed  # mm, mm/s
        state current  # A
        input demand in [0, 3]  # A
        parameter strength in {d.known(100, 0.1)}  # mm^2/A^2, in weights of the ball
        parameter lag in {d.known(0.004)}  # s
        disturbance draught in {d.around_zero(20)}  # mm/s^2
        der gap = speed
        der speed = 9810 * (1 - strength * (current / gap)^2) + draught
        der current = (demand - current) / lag
        """,
        moves={"gap": (d.about(13, 1.08), d.about(10, 1.08))},
        seconds=d.about(0.3),
        errors={"gap": 0.01, "speed": 1, "current": 0.005},
        unmeasured=["speed"],
        limited=["gap"],
        near={"current": 1.2},
        most_delay=1,
    )


KINDS = (dc_motor, ball_screw, robot_joint, belt_drive, antenna, crane, hoist, balancer, ball_and_beam, levitator)
