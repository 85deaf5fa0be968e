/* Written by velc. Do not edit: `velc check` rejects any change.
 *
 * errand.h states what the proof assumes. Each step follows one row of a table:
 *
 *     y = measurement
 *     d = y - reference
 *     OUTSIDE unless |d| <= monitor in every entry
 *     DONE if no row follows
 *     u = clamp(command + gain d)
 *
 * The `loop unroll` comments guide Frama-C's analysis, and mean nothing to a compiler.
 */
#include "errand.h"

#include <float.h>

#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(_M_FP_FAST)
#error "the proof does not cover -ffast-math or its parts"
#endif
#if defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__
#error "the proof does not cover -ffinite-math-only"
#endif
/* Methods 16 and 32 differ from 0 only for types narrower than float. */
#if defined(__FLT_EVAL_METHOD__)
#if __FLT_EVAL_METHOD__ != 0 && __FLT_EVAL_METHOD__ != 16 && __FLT_EVAL_METHOD__ != 32
#error "the proof does not cover excess precision"
#endif
#elif !defined(FLT_EVAL_METHOD) || FLT_EVAL_METHOD != 0
#error "the proof does not cover excess precision"
#endif
#if FLT_RADIX != 2 || FLT_MANT_DIG != 24 || FLT_MAX_EXP != 128
#error "the proof needs IEEE 754 single precision"
#endif
/* Clang has no macro that reveals -fassociative-math. */
#if defined(__clang__) && __clang_major__ >= 13
#pragma clang fp reassociate(off)
#endif

#define ERRAND_PAST 0 /* entries of y that are past commands */
#define ERRAND_WIDTH (ERRAND_STATES + ERRAND_PAST)
#define ERRAND_ROWS 8L
#define ERRAND_NO_ROW (-1L)

typedef struct {
    errand_real reference[ERRAND_WIDTH];
    errand_real monitor[ERRAND_WIDTH];
    errand_real command[ERRAND_INPUTS];
    errand_real gain[ERRAND_INPUTS][ERRAND_WIDTH];
} errand_row;

static const errand_real errand_low[ERRAND_INPUTS] = {-1.0f};
static const errand_real errand_high[ERRAND_INPUTS] = {1.0f};
static const errand_real errand_idle[ERRAND_INPUTS] = {0.0f};

static const errand_row errand_rows[ERRAND_ROWS] = {
    /* Segment 0: stage 1 of the task. */
    { /* row 0 */
        {0.0f},
        {0.208000034f},
        {0.731160998f},
        {{-0.420322895f}}
    },
    { /* row 1 */
        {0.73116076f},
        {0.172573045f},
        {0.750936389f},
        {{-0.578440011f}}
    },
    { /* row 2 */
        {1.48209691f},
        {0.124750122f},
        {0.817128718f},
        {{-1.00921977f}}
    },
    /* Segment 1: stage 2 of the task. */
    { /* row 3 */
        {2.29922557f},
        {0.0531505235f},
        {-0.783592284f},
        {{-0.700398803f}}
    },
    { /* row 4 */
        {1.51563358f},
        {0.0679242313f},
        {-0.712585807f},
        {{-1.15100658f}}
    },
    { /* row 5 */
        {0.803048074f},
        {0.0622572973f},
        {0.0763706714f},
        {{-0.980541468f}}
    },
    { /* row 6 */
        {0.87941885f},
        {0.0532115884f},
        {0.0287291296f},
        {{-0.971082807f}}
    },
    /* Segment 2: the end of the task. */
    { /* row 7 */
        {0.90814805f},
        {0.0535388738f},
        {0.0f},
        {{0.0f}}
    },
};

/* The row that follows `row`. */
static long errand_after(long row)
{
    switch (row) {
    case 2: return 3; /* from segment 0 to segment 1 */
    case 6: return 7; /* from segment 1 to segment 2 */
    case 7: return ERRAND_NO_ROW; /* the task ends */
    default: return row + 1;
    }
}

/* `volatile` keeps a compiler from turning this into a call to the C library. */
static void errand_copy(volatile errand_real *to, const errand_real *from, int count)
{
    int i;
    /*@ loop unroll count; */
    for (i = 0; i < count; ++i) {
        to[i] = from[i];
    }
}

/* False for NaN. */
static int errand_within(errand_real value, errand_real radius)
{
    return value >= -radius && value <= radius;
}

/* Writes the difference of the measurement from `centre` to d, and tells whether it is within `radius`. */
static int errand_is_near(const errand_real *x, const errand_real *centre, const errand_real *radius, errand_real *d)
{
    int i;
    d[ERRAND_STATE_X] = x[ERRAND_STATE_X] - centre[ERRAND_STATE_X];
    for (i = 0; i < ERRAND_STATES; ++i) {
        if (!errand_within(d[i], radius[i])) {
            return 0;
        }
    }
    return 1;
}

/* One step of a run that has not stopped. It writes u only when it returns RUNNING. */
static int errand_advance(errand_t *c, const errand_real *x, errand_real *u)
{
    const errand_row *row;
    errand_real d[ERRAND_WIDTH];
    long next;
    int i, j;

    for (i = 0; i < ERRAND_STATES; ++i) {
        if (!errand_within(x[i], FLT_MAX)) {
            return ERRAND_INVALID;
        }
    }

    if (c->row == ERRAND_NO_ROW) {
        c->row = 0;
    }
    if (c->row < 0 || c->row >= ERRAND_ROWS) {
        return ERRAND_OUTSIDE; /* *c is damaged. */
    }
    row = &errand_rows[c->row];

    if (!errand_is_near(x, row->reference, row->monitor, d)) {
        return ERRAND_OUTSIDE;
    }
    next = errand_after(c->row);
    if (next == ERRAND_NO_ROW) {
        return ERRAND_DONE;
    }

    /*@ loop unroll ERRAND_INPUTS; */
    for (i = 0; i < ERRAND_INPUTS; ++i) {
        errand_real sum = 0.0f;
        for (j = 0; j < ERRAND_WIDTH; ++j) {
            sum += row->gain[i][j] * d[j];
        }
        sum += row->command[i];
        sum = sum >= errand_low[i] ? sum : errand_low[i];
        u[i] = sum <= errand_high[i] ? sum : errand_high[i];
    }

    c->row = next;
    return ERRAND_RUNNING;
}

void errand_init(errand_t *c)
{
    c->status = ERRAND_RUNNING;
    c->row = ERRAND_NO_ROW;
}

int errand_step(errand_t *c, const errand_real x[ERRAND_STATES], errand_real u[ERRAND_INPUTS])
{
    errand_real command[ERRAND_INPUTS];

    errand_copy(command, errand_idle, ERRAND_INPUTS);
    if (c->status == ERRAND_RUNNING) {
        c->status = errand_advance(c, x, command);
    }
    errand_copy(u, command, ERRAND_INPUTS);
    return c->status;
}
