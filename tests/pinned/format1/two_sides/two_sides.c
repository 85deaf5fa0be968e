/* Written by velc. Do not edit: `velc check` rejects any change.
 *
 * two_sides.h states what the proof assumes. Each step follows one row of a table:
 *
 *     y = measurement
 *     d = y - reference
 *     OUTSIDE unless |d| <= monitor in every entry
 *     DONE if no row follows
 *     u = clamp(command + gain d)
 *
 * The `loop unroll` comments guide Frama-C's analysis, and mean nothing to a compiler.
 */
#include "two_sides.h"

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

#define TWO_SIDES_PAST 0 /* entries of y that are past commands */
#define TWO_SIDES_WIDTH (TWO_SIDES_STATES + TWO_SIDES_PAST)
#define TWO_SIDES_ROWS 24L
#define TWO_SIDES_NO_ROW (-1L)
#define TWO_SIDES_STARTS 2

typedef struct {
    two_sides_real reference[TWO_SIDES_WIDTH];
    two_sides_real monitor[TWO_SIDES_WIDTH];
    two_sides_real command[TWO_SIDES_INPUTS];
    two_sides_real gain[TWO_SIDES_INPUTS][TWO_SIDES_WIDTH];
} two_sides_row;

static const two_sides_real two_sides_low[TWO_SIDES_INPUTS] = {-0.099999994f};
static const two_sides_real two_sides_high[TWO_SIDES_INPUTS] = {0.099999994f};
static const two_sides_real two_sides_idle[TWO_SIDES_INPUTS] = {0.0f};

static const two_sides_row two_sides_rows[TWO_SIDES_ROWS] = {
    /* Segment 0: stage 0 of the task. */
    { /* row 0 */
        {-0.499999702f},
        {0.520000458f},
        {-0.0135900695f},
        {{-0.157224998f}}
    },
    { /* row 1 */
        {-0.513589799f},
        {0.438243419f},
        {-0.023260083f},
        {{-0.16605337f}}
    },
    { /* row 2 */
        {-0.536849916f},
        {0.365471661f},
        {-0.0362601653f},
        {{-0.16605337f}}
    },
    { /* row 3 */
        {-0.573110104f},
        {0.304783881f},
        {-0.0430834778f},
        {{-0.178263143f}}
    },
    { /* row 4 */
        {-0.616193593f},
        {0.250452191f},
        {-0.0488211922f},
        {{-0.195543453f}}
    },
    { /* row 5 */
        {-0.665014803f},
        {0.201477945f},
        {-0.0451896638f},
        {{-0.259605229f}}
    },
    { /* row 6 */
        {-0.710204482f},
        {0.201477945f},
        {-0.0451276898f},
        {{-0.259605229f}}
    },
    { /* row 7 */
        {-0.755332232f},
        {0.14917326f},
        {-0.0493545197f},
        {{-0.323792785f}}
    },
    { /* row 8 */
        {-0.804686725f},
        {0.100872092f},
        {-0.0529728122f},
        {{-0.444470644f}}
    },
    { /* row 9 */
        {-0.857659578f},
        {0.0560374744f},
        {-0.074277848f},
        {{-0.444470644f}}
    },
    { /* row 10 */
        {-0.931937456f},
        {0.0311305318f},
        {-0.0761708692f},
        {{-0.737349391f}}
    },
    /* Segment 1: the end of the task. */
    { /* row 11 */
        {-1.00810826f},
        {0.00817655958f},
        {0.0f},
        {{0.0f}}
    },
    /* Segment 2: stage 0 of the task. */
    { /* row 12 */
        {0.499999702f},
        {0.520000458f},
        {0.0135900695f},
        {{-0.157224998f}}
    },
    { /* row 13 */
        {0.513589799f},
        {0.438243419f},
        {0.023260083f},
        {{-0.16605337f}}
    },
    { /* row 14 */
        {0.536849916f},
        {0.365471661f},
        {0.0362601653f},
        {{-0.16605337f}}
    },
    { /* row 15 */
        {0.573110104f},
        {0.304783881f},
        {0.0430834778f},
        {{-0.178263143f}}
    },
    { /* row 16 */
        {0.616193593f},
        {0.250452191f},
        {0.0488211922f},
        {{-0.195543453f}}
    },
    { /* row 17 */
        {0.665014803f},
        {0.201477945f},
        {0.0451896638f},
        {{-0.259605229f}}
    },
    { /* row 18 */
        {0.710204482f},
        {0.201477945f},
        {0.0451276898f},
        {{-0.259605229f}}
    },
    { /* row 19 */
        {0.755332232f},
        {0.14917326f},
        {0.0493545197f},
        {{-0.323792785f}}
    },
    { /* row 20 */
        {0.804686725f},
        {0.100872092f},
        {0.0529728122f},
        {{-0.444470644f}}
    },
    { /* row 21 */
        {0.857659578f},
        {0.0560374744f},
        {0.074277848f},
        {{-0.444470644f}}
    },
    { /* row 22 */
        {0.931937456f},
        {0.0311305318f},
        {0.0761708692f},
        {{-0.737349391f}}
    },
    /* Segment 3: the end of the task. */
    { /* row 23 */
        {1.00810826f},
        {0.00817655958f},
        {0.0f},
        {{0.0f}}
    },
};

/* A run begins at the row of the first box that holds its first measurement. */
static const struct {
    two_sides_real centre[TWO_SIDES_STATES];
    two_sides_real radius[TWO_SIDES_STATES];
    long row;
} two_sides_starts[TWO_SIDES_STARTS] = {
    {
        {-0.5f},
        {0.500000477f},
        0
    },
    {
        {0.5f},
        {0.500000477f},
        12
    },
};

/* The row that follows `row`. */
static long two_sides_after(long row)
{
    switch (row) {
    case 10: return 11; /* from segment 0 to segment 1 */
    case 11: return TWO_SIDES_NO_ROW; /* the task ends */
    case 22: return 23; /* from segment 2 to segment 3 */
    case 23: return TWO_SIDES_NO_ROW; /* the task ends */
    default: return row + 1;
    }
}

/* `volatile` keeps a compiler from turning this into a call to the C library. */
static void two_sides_copy(volatile two_sides_real *to, const two_sides_real *from, int count)
{
    int i;
    /*@ loop unroll count; */
    for (i = 0; i < count; ++i) {
        to[i] = from[i];
    }
}

/* False for NaN. */
static int two_sides_within(two_sides_real value, two_sides_real radius)
{
    return value >= -radius && value <= radius;
}

/* Writes the difference of the measurement from `centre` to d, and tells whether it is within `radius`. */
static int two_sides_is_near(const two_sides_real *x, const two_sides_real *centre, const two_sides_real *radius, two_sides_real *d)
{
    int i;
    d[TWO_SIDES_STATE_X] = x[TWO_SIDES_STATE_X] - centre[TWO_SIDES_STATE_X];
    for (i = 0; i < TWO_SIDES_STATES; ++i) {
        if (!two_sides_within(d[i], radius[i])) {
            return 0;
        }
    }
    return 1;
}

/* One step of a run that has not stopped. It writes u only when it returns RUNNING. */
static int two_sides_advance(two_sides_t *c, const two_sides_real *x, two_sides_real *u)
{
    const two_sides_row *row;
    two_sides_real d[TWO_SIDES_WIDTH];
    long next;
    int i, j;

    for (i = 0; i < TWO_SIDES_STATES; ++i) {
        if (!two_sides_within(x[i], FLT_MAX)) {
            return TWO_SIDES_INVALID;
        }
    }

    for (i = 0; i < TWO_SIDES_STARTS && c->row == TWO_SIDES_NO_ROW; ++i) {
        if (two_sides_is_near(x, two_sides_starts[i].centre, two_sides_starts[i].radius, d)) {
            c->row = two_sides_starts[i].row;
        }
    }
    if (c->row < 0 || c->row >= TWO_SIDES_ROWS) {
        return TWO_SIDES_OUTSIDE; /* No start fits, or *c is damaged. */
    }
    row = &two_sides_rows[c->row];

    if (!two_sides_is_near(x, row->reference, row->monitor, d)) {
        return TWO_SIDES_OUTSIDE;
    }
    next = two_sides_after(c->row);
    if (next == TWO_SIDES_NO_ROW) {
        return TWO_SIDES_DONE;
    }

    /*@ loop unroll TWO_SIDES_INPUTS; */
    for (i = 0; i < TWO_SIDES_INPUTS; ++i) {
        two_sides_real sum = 0.0f;
        for (j = 0; j < TWO_SIDES_WIDTH; ++j) {
            sum += row->gain[i][j] * d[j];
        }
        sum += row->command[i];
        sum = sum >= two_sides_low[i] ? sum : two_sides_low[i];
        u[i] = sum <= two_sides_high[i] ? sum : two_sides_high[i];
    }

    c->row = next;
    return TWO_SIDES_RUNNING;
}

void two_sides_init(two_sides_t *c)
{
    c->status = TWO_SIDES_RUNNING;
    c->row = TWO_SIDES_NO_ROW;
}

int two_sides_step(two_sides_t *c, const two_sides_real x[TWO_SIDES_STATES], two_sides_real u[TWO_SIDES_INPUTS])
{
    two_sides_real command[TWO_SIDES_INPUTS];

    two_sides_copy(command, two_sides_idle, TWO_SIDES_INPUTS);
    if (c->status == TWO_SIDES_RUNNING) {
        c->status = two_sides_advance(c, x, command);
    }
    two_sides_copy(u, command, TWO_SIDES_INPUTS);
    return c->status;
}
