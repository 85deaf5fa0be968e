/* Written by velc. Do not edit: `velc check` rejects any change.
 *
 * The controller parked. It is proved to do the task in this bundle's source folder:
 * after at most 29 step(s) it runs a cycle of at most 1 step(s) for ever.
 *
 * THE PROOF ASSUMES
 *
 * The plant obeys the equations of the task file.
 * parked_step is called every 0.1 s, and each command is held for one period.
 * A command acts from the moment of the measurement that it answers.
 * At the first call, each true state is in its initial range. At every call, each
 * measurement is within its error of the true state:
 *   state x: starts in [-0.05, 0.05], error at most 0.005
 *   state y: starts in [-0.05, 0.05], error at most 0.005
 *   state vx: starts in [0.0, 0.0], error at most 0.005
 *   state vy: starts in [0.0, 0.0], error at most 0.005
 * Each disturbance stays in its range, and may change at any moment:
 *   disturbance gust_x in [-0.02, 0.02]
 *   disturbance gust_y in [-0.02, 0.02]
 * Each parameter is in its range, and constant through a run:
 *   parameter mass in [0.98, 1.02]
 * Arithmetic is IEEE 754 double precision, rounded to nearest, with traps off.
 * Fused multiply-add and flush-to-zero may be on or off.
 *
 * WHATEVER THE MEASUREMENTS, every command is in its range:
 *   input fx in [-1.0, 1.0], idle 0.0
 *   input fy in [-1.0, 1.0], idle 0.0
 * Nothing is proved of the plant under the idle command after a status other than RUNNING.
 */
#ifndef VELC_PARKED_H
#define VELC_PARKED_H

#ifdef __cplusplus
extern "C" {
#endif

#define PARKED_STATES 4
#define PARKED_INPUTS 2
#define PARKED_PERIOD 0.1 /* seconds */

/* Indices into the measurement x. */
enum {
    PARKED_STATE_X = 0, /* x */
    PARKED_STATE_Y = 1, /* y */
    PARKED_STATE_VX = 2, /* vx */
    PARKED_STATE_VY = 3 /* vy */
};

/* Indices into the command u. */
enum {
    PARKED_INPUT_FX = 0, /* fx */
    PARKED_INPUT_FY = 1 /* fy */
};

/* Statuses. Any but RUNNING comes with the idle command, and stays until parked_init. */
enum {
    PARKED_RUNNING = 0,
    PARKED_DONE = 1, /* this measurement ends a finite task */
    PARKED_OUTSIDE = 2, /* the proof rules this measurement out, so an assumption is broken */
    PARKED_INVALID = 3 /* the measurement holds NaN or infinity */
};

typedef double parked_real;

/* One run of the controller. The caller owns it, and leaves its members alone. Any number may run. */
typedef struct {
    int status;
    long row; /* of the next step; negative before the first */
} parked_t;

/* Begins a run. Call it before the first step. */
void parked_init(parked_t *c);

/* Answers the measurement x: always writes the command u, and returns the status. x and u may overlap. */
int parked_step(parked_t *c, const parked_real x[PARKED_STATES], parked_real u[PARKED_INPUTS]);

#ifdef __cplusplus
}
#endif

#endif
