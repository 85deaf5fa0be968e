"""Cars, boats and drones."""

from everyday.sketch import Draw, Sketch


def truck_speed(d: Draw) -> Sketch:
    return Sketch(
        "A truck with an unknown load speeds up on an unknown steady grade.",
        f"""
        period {d.choice([0.1, 0.2])}
        state v, force  # m/s, kN
        input demand in [-30, 25]  # kN
        parameter mass in {d.known(16)}  # t
        parameter grade in {d.around_zero(0.015)}
        parameter lag in {d.known(0.6)}  # s
        disturbance gust in {d.around_zero(2.5)}  # m/s
        der v = (force - 0.0035 * (v + gust)^2) / mass - 9.81 * (0.007 + grade)
        der force = (demand - force) / lag
        """,
        moves={"v": (d.about(16, 1.1), d.about(22, 1.1))},
        seconds=d.about(28),
        errors={"v": 0.05, "force": 0.5},
        unmeasured=["force"],
        limited=["v"],
    )


def lane_change(d: Draw) -> Sketch:
    return Sketch(
        "A car at a loosely known speed changes lane, with a steering offset, on a road that bends a little.",
        f"""
        period {d.choice([0.02, 0.04])}
        state offset, heading, steer  # m, rad, rad
        input demand in [-0.12, 0.12]  # rad
        parameter speed in {d.known(15, 0.15)}  # m/s
        parameter lag in {d.known(0.15)}  # s
        parameter trim in {d.around_zero(0.003)}  # rad
        disturbance bend in {d.around_zero(0.0003)}  # 1/m
        der offset = speed * sin(heading)
        der heading = speed * (tan(steer + trim) / {d.about(3.2, 1.15)} - bend)
        der steer = (demand - steer) / lag
        """,
        moves={"offset": (0, d.about(3.4, 1.1))},
        seconds=d.about(5.5),
        errors={"offset": 0.03, "heading": 0.003, "steer": 0.001},
        unmeasured=["heading", "steer"],
        outputs="output camera = offset + 12 * sin(heading) within 0.05  # m, of the lane 12 m ahead",
        limited=["offset", "heading"],
        quiet=["heading"],
    )


def guided_vehicle(d: Draw) -> Sketch:
    return Sketch(
        "A guided vehicle moves over to a parallel track while it speeds up.",
        f"""
        period {d.choice([0.04, 0.05])}
        state offset  # m
        angle heading
        state v, w  # m/s, rad/s
        input v_cmd in [-1.8, 1.8]
        input w_cmd in [-1.5, 1.5]
        parameter lag in {d.known(0.2)}  # s
        parameter turn_gain in {d.known(1, 0.12)}
        parameter pull in {d.around_zero(0.02)}  # rad/m, from unequal wheels
        disturbance slip in {d.around_zero(0.006)}  # m/s
        disturbance bumps in {d.around_zero(0.04)}  # m/s^2
        der offset = v * sin(heading) + slip
        der heading = w + pull * v
        der v = (v_cmd - v) / lag + bumps
        der w = (turn_gain * w_cmd - w) / lag
        """,
        moves={"offset": (0, d.about(1)), "v": (d.about(0.7, 1.12), d.about(1.1, 1.12))},
        seconds=d.about(7),
        errors={"offset": 0.012, "heading": 0.01, "v": 0.01, "w": 0.02},
        unmeasured=["v", "w"],
        outputs="output left = v - 0.25 * w within 0.01\noutput right = v + 0.25 * w within 0.01",
        limited=["offset", "v"],
        quiet=["heading"],
    )


def ship_heading(d: Draw) -> Sketch:
    return Sketch(
        "A ship's autopilot turns to a new course, against a steady moment from the wind.",
        f"""
        period {d.choice([0.5, 1])}
        state course, turn, rudder  # degrees, degrees/s, degrees
        input helm in [-35, 35]  # degrees
        parameter gain in {d.known(0.12)}  # 1/s
        parameter lag in {d.known(22)}  # s
        parameter wind in {d.around_zero(2)}  # degrees of rudder
        disturbance waves in {d.around_zero(0.5)}  # degrees of rudder
        der course = turn
        der turn = (gain * (rudder + wind + waves) - turn - 0.3 * turn^3) / lag
        der rudder = (helm - rudder) / {d.about(2.5)}
        """,
        moves={"course": (0, d.about(30))},
        seconds=d.about(120),
        errors={"course": 0.15, "turn": 0.02, "rudder": 0.3},
        unmeasured=["turn"],
        limited=["course", "turn"],
        quiet=["turn"],
    )


def submersible(d: Draw) -> Sketch:
    return Sketch(
        "A small underwater vehicle with unknown trim dives to another depth.",
        f"""
        period {d.choice([0.1, 0.125])}
        state depth, w, thrust  # m, m/s, N
        input demand in [-100, 100]  # N
        parameter mass in {d.known(30, 0.2)}  # kg, with the added mass
        parameter drag in {d.known(70)}  # N s^2/m^2
        parameter buoyancy in {d.up_to(5)}  # N
        disturbance tether in {d.around_zero(1)}  # N
        der depth = w
        der w = (thrust - buoyancy + tether - 12 * w - drag * w * abs(w)) / mass
        der thrust = (demand - thrust) / {d.about(0.25)}
        """,
        moves={"depth": (d.about(2), d.about(4.5, 1.15))},
        seconds=d.about(16),
        errors={"depth": 0.012, "w": 0.02, "thrust": 3},
        unmeasured=["w", "thrust"],
        limited=["depth", "w"],
        quiet=["w"],
    )


def drone_height(d: Draw) -> Sketch:
    return Sketch(
        "A quadcopter with an unknown parcel and a sagging battery climbs to a new height.",
        f"""
        period {d.choice([0.02, 0.025])}
        state z, vz, rotors  # m, m/s, share of full speed
        input throttle in [0.1, 1]
        parameter mass in {d.known(1.4, 0.15)}  # kg
        parameter lift in {d.known(40, 0.1)}  # N at full speed
        parameter lag in {d.known(0.06)}  # s
        disturbance gust in {d.around_zero(0.15)}  # N
        der z = vz
        der vz = (lift * rotors^2 - 0.3 * vz + gust) / mass - 9.81
        der rotors = (throttle - rotors) / lag
        """,
        moves={"z": (d.about(2), d.about(5, 1.2))},
        seconds=d.about(4),
        errors={"z": 0.015, "vz": 0.03, "rotors": 0.006},
        unmeasured=["vz", "rotors"],
        limited=["z", "vz"],
        quiet=["vz"],
        near={"rotors": 0.6},
    )


def drone_position(d: Draw) -> Sketch:
    return Sketch(
        "A drone, whose firmware holds its attitude, flies to a point in a vertical plane in a steady wind.",
        f"""
        period {d.choice([0.02, 0.04])}
        state x, z, vx, vz, pitch  # m, m/s, rad
        input pitch_cmd in [-0.45, 0.45]  # rad
        input thrust in [1, 20]  # N
        parameter mass in {d.known(0.9, 0.1)}  # kg
        parameter lag in {d.known(0.13)}  # s
        parameter wind in {d.around_zero(1.2)}  # m/s
        disturbance gust_x, gust_z in {d.around_zero(0.05)}  # m/s^2
        der x = vx
        der z = vz
        der vx = (thrust * sin(pitch) + 0.2 * (wind - vx)) / mass + gust_x
        der vz = (thrust * cos(pitch) - 0.2 * vz) / mass - 9.81 + gust_z
        der pitch = (pitch_cmd - pitch) / lag
        """,
        moves={"x": (0, d.about(2.5)), "z": (d.about(1.5, 1.15), d.about(3, 1.15))},
        seconds=d.about(5),
        errors={"x": 0.008, "z": 0.008, "vx": 0.03, "vz": 0.03, "pitch": 0.008},
        unmeasured=["vx", "vz"],
        limited=["x", "z", "pitch"],
        quiet=["vx", "vz"],
    )


KINDS = (truck_speed, lane_change, guided_vehicle, ship_heading, submersible, drone_height, drone_position)
