/* Written by velc. Do not edit: `velc check` rejects any change.
 *
 * The controller spin. It is proved to do the task in this bundle's source folder:
 * after at most 6 step(s) it runs a cycle of at most 9 step(s) for ever.
 *
 * THE PROOF ASSUMES
 *
 * The plant obeys the equations of the task file.
 * spin_step is called every 0.2 s, and each command is held for one period.
 * A command acts 1 step(s) after the measurement that it answers. Until the first one
 * arrives, the idle command acts. The delay is the plant's: spin_step does not add it.
 * At the first call, each true state is in its initial range. At every call, each
 * measurement is within its error of the true state:
 *   state heading: starts in [-0.1, 0.1], error at most 0.01; an angle, passed in radians within [-4 pi, 4 pi]
 * Each disturbance stays in its range, and may change at any moment:
 *   disturbance slip in [-0.05, 0.05]
 * Each parameter is in its range, and constant through a run:
 *   parameter gain in [0.98, 1.02]
 * Arithmetic is IEEE 754 single precision, rounded to nearest, with traps off.
 * Fused multiply-add and flush-to-zero may be on or off.
 *
 * WHATEVER THE MEASUREMENTS, every command is in its range:
 *   input rate in [-4.0, 4.0], idle 0.0
 * Nothing is proved of the plant under the idle command after a status other than RUNNING.
 */
#ifndef VELC_SPIN_H
#define VELC_SPIN_H

#ifdef __cplusplus
extern "C" {
#endif

#define SPIN_STATES 1
#define SPIN_INPUTS 1
#define SPIN_PERIOD 0.2 /* seconds */

/* Indices into the measurement x. */
enum {
    SPIN_STATE_HEADING = 0 /* heading */
};

/* Indices into the command u. */
enum {
    SPIN_INPUT_RATE = 0 /* rate */
};

/* Statuses. Any but RUNNING comes with the idle command, and stays until spin_init. */
enum {
    SPIN_RUNNING = 0,
    SPIN_DONE = 1, /* this measurement ends a finite task */
    SPIN_OUTSIDE = 2, /* the proof rules this measurement out, so an assumption is broken */
    SPIN_INVALID = 3 /* the measurement holds NaN or infinity */
};

typedef float spin_real;

/* One run of the controller. The caller owns it, and leaves its members alone. Any number may run. */
typedef struct {
    int status;
    long row; /* of the next step; negative before the first */
    spin_real past[1 * SPIN_INPUTS]; /* the latest commands, the oldest first */
} spin_t;

/* Begins a run. Call it before the first step. */
void spin_init(spin_t *c);

/* Answers the measurement x: always writes the command u, and returns the status. x and u may overlap. */
int spin_step(spin_t *c, const spin_real x[SPIN_STATES], spin_real u[SPIN_INPUTS]);

#ifdef __cplusplus
}
#endif

#endif
