/* Written by velc. Do not edit: `velc check` rejects any change.
 *
 * The controller errand. It is proved to do the task in this bundle's source folder:
 * where the task ends, it reports DONE after at most 7 step(s).
 *
 * THE PROOF ASSUMES
 *
 * The plant obeys the equations of the task file.
 * errand_step is called once for each step of the plant.
 * A command acts from the moment of the measurement that it answers.
 * At the first call, each true state is in its initial range. At every call, each
 * measurement is within its error of the true state:
 *   state x: starts in [-0.2, 0.2], error at most 0.0
 * Each disturbance stays in its range, and may change at any moment:
 *   disturbance w in [-0.05, 0.05]
 * Arithmetic is IEEE 754 single precision, rounded to nearest, with traps off.
 * Fused multiply-add and flush-to-zero may be on or off.
 *
 * WHATEVER THE MEASUREMENTS, every command is in its range:
 *   input u in [-1.0, 1.0], idle 0.0
 * Nothing is proved of the plant under the idle command after a status other than RUNNING.
 */
#ifndef VELC_ERRAND_H
#define VELC_ERRAND_H

#ifdef __cplusplus
extern "C" {
#endif

#define ERRAND_STATES 1
#define ERRAND_INPUTS 1

/* Indices into the measurement x. */
enum {
    ERRAND_STATE_X = 0 /* x */
};

/* Indices into the command u. */
enum {
    ERRAND_INPUT_U = 0 /* u */
};

/* Statuses. Any but RUNNING comes with the idle command, and stays until errand_init. */
enum {
    ERRAND_RUNNING = 0,
    ERRAND_DONE = 1, /* this measurement ends a finite task */
    ERRAND_OUTSIDE = 2, /* the proof rules this measurement out, so an assumption is broken */
    ERRAND_INVALID = 3 /* the measurement holds NaN or infinity */
};

typedef float errand_real;

/* One run of the controller. The caller owns it, and leaves its members alone. Any number may run. */
typedef struct {
    int status;
    long row; /* of the next step; negative before the first */
} errand_t;

/* Begins a run. Call it before the first step. */
void errand_init(errand_t *c);

/* Answers the measurement x: always writes the command u, and returns the status. x and u may overlap. */
int errand_step(errand_t *c, const errand_real x[ERRAND_STATES], errand_real u[ERRAND_INPUTS]);

#ifdef __cplusplus
}
#endif

#endif
