/* Written by velc. Do not edit: `velc check` rejects any change.
 *
 * The controller two_sides. It is proved to do the task in this bundle's source folder:
 * where the task ends, it reports DONE after at most 11 step(s).
 *
 * THE PROOF ASSUMES
 *
 * The plant obeys the equations of the task file.
 * two_sides_step is called once for each step of the plant.
 * A command acts from the moment of the measurement that it answers.
 * At the first call, each true state is in its initial range. At every call, each
 * measurement is within its error of the true state:
 *   state x: starts in [-1.0, 1.0], error at most 0.0
 * Arithmetic is IEEE 754 single precision, rounded to nearest, with traps off.
 * Fused multiply-add and flush-to-zero may be on or off.
 *
 * WHATEVER THE MEASUREMENTS, every command is in its range:
 *   input u in [-0.09999999403953552, 0.09999999403953552], idle 0.0
 * Nothing is proved of the plant under the idle command after a status other than RUNNING.
 */
#ifndef VELC_TWO_SIDES_H
#define VELC_TWO_SIDES_H

#ifdef __cplusplus
extern "C" {
#endif

#define TWO_SIDES_STATES 1
#define TWO_SIDES_INPUTS 1

/* Indices into the measurement x. */
enum {
    TWO_SIDES_STATE_X = 0 /* x */
};

/* Indices into the command u. */
enum {
    TWO_SIDES_INPUT_U = 0 /* u */
};

/* Statuses. Any but RUNNING comes with the idle command, and stays until two_sides_init. */
enum {
    TWO_SIDES_RUNNING = 0,
    TWO_SIDES_DONE = 1, /* this measurement ends a finite task */
    TWO_SIDES_OUTSIDE = 2, /* the proof rules this measurement out, so an assumption is broken */
    TWO_SIDES_INVALID = 3 /* the measurement holds NaN or infinity */
};

typedef float two_sides_real;

/* One run of the controller. The caller owns it, and leaves its members alone. Any number may run. */
typedef struct {
    int status;
    long row; /* of the next step; negative before the first */
} two_sides_t;

/* Begins a run. Call it before the first step. */
void two_sides_init(two_sides_t *c);

/* Answers the measurement x: always writes the command u, and returns the status. x and u may overlap. */
int two_sides_step(two_sides_t *c, const two_sides_real x[TWO_SIDES_STATES], two_sides_real u[TWO_SIDES_INPUTS]);

#ifdef __cplusplus
}
#endif

#endif
