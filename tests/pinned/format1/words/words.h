/* Written by velc. Do not edit: `velc check` rejects any change.
 *
 * The controller words. It is proved to do the task in this bundle's source folder:
 * after at most 38 step(s) it runs a cycle of at most 1 step(s) for ever.
 *
 * THE PROOF ASSUMES
 *
 * The plant obeys the equations of the task file.
 * words_step is called every 0.1 s, and each command is held for one period.
 * A command acts from the moment of the measurement that it answers.
 * At the first call, each true state is in its initial range. At every call, each
 * measurement is within its error of the true state:
 *   state signal: starts in [0.0, 0.0], error at most 0.002
 *   state hidden: starts in [0.0, 0.0], error at most 0.002
 * Each disturbance stays in its range, and may change at any moment:
 *   disturbance cost in [-0.02, 0.02]
 * Arithmetic is IEEE 754 single precision, rounded to nearest, with traps off.
 * Fused multiply-add and flush-to-zero may be on or off.
 *
 * WHATEVER THE MEASUREMENTS, every command is in its range:
 *   input output in [-2.0, 2.0], idle 0.0
 * Nothing is proved of the plant under the idle command after a status other than RUNNING.
 */
#ifndef VELC_WORDS_H
#define VELC_WORDS_H

#ifdef __cplusplus
extern "C" {
#endif

#define WORDS_STATES 2
#define WORDS_INPUTS 1
#define WORDS_PERIOD 0.1 /* seconds */

/* Indices into the measurement x. */
enum {
    WORDS_STATE_SIGNAL = 0, /* signal */
    WORDS_STATE_HIDDEN = 1 /* hidden */
};

/* Indices into the command u. */
enum {
    WORDS_INPUT_OUTPUT = 0 /* output */
};

/* Statuses. Any but RUNNING comes with the idle command, and stays until words_init. */
enum {
    WORDS_RUNNING = 0,
    WORDS_DONE = 1, /* this measurement ends a finite task */
    WORDS_OUTSIDE = 2, /* the proof rules this measurement out, so an assumption is broken */
    WORDS_INVALID = 3 /* the measurement holds NaN or infinity */
};

typedef float words_real;

/* One run of the controller. The caller owns it, and leaves its members alone. Any number may run. */
typedef struct {
    int status;
    long row; /* of the next step; negative before the first */
} words_t;

/* Begins a run. Call it before the first step. */
void words_init(words_t *c);

/* Answers the measurement x: always writes the command u, and returns the status. x and u may overlap. */
int words_step(words_t *c, const words_real x[WORDS_STATES], words_real u[WORDS_INPUTS]);

#ifdef __cplusplus
}
#endif

#endif
