/* Written by velc. Do not edit: `velc check` rejects any change.
 *
 * spin.h states what the proof assumes. Each step follows one row of a table:
 *
 *     y = (measurement, past commands)
 *     d = y - reference, less whole turns for an angle
 *     OUTSIDE unless |d| <= monitor in every entry
 *     DONE if no row follows
 *     u = clamp(command + gain d)
 *
 * The `loop unroll` comments guide Frama-C's analysis, and mean nothing to a compiler.
 */
#include "spin.h"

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

#define SPIN_PAST 1 /* entries of y that are past commands */
#define SPIN_WIDTH (SPIN_STATES + SPIN_PAST)
#define SPIN_ROWS 15L
#define SPIN_NO_ROW (-1L)

typedef struct {
    spin_real reference[SPIN_WIDTH];
    spin_real monitor[SPIN_WIDTH];
    spin_real command[SPIN_INPUTS];
    spin_real gain[SPIN_INPUTS][SPIN_WIDTH];
} spin_row;

static const spin_real spin_low[SPIN_INPUTS] = {-4.0f};
static const spin_real spin_high[SPIN_INPUTS] = {4.0f};
static const spin_real spin_idle[SPIN_INPUTS] = {0.0f};

static const spin_row spin_rows[SPIN_ROWS] = {
    /* Segment 0: stage 0 of the task. */
    { /* row 0 */
        {0.0f, 0.0f},
        {0.114405952f, 4.89005632e-38f},
        {1.88794291f},
        {{-2.75937104f, -0.231102332f}}
    },
    { /* row 1 */
        {2.11204526e-11f, 1.88794291f},
        {0.127064705f, 0.315689057f},
        {2.89332223f},
        {{-2.59710956f, -0.220147416f}}
    },
    { /* row 2 */
        {0.381343871f, 2.89332223f},
        {0.0974072665f, 0.27314651f},
        {3.26942396f},
        {{-3.04769063f, -0.682162225f}}
    },
    { /* row 3 */
        {0.972342074f, 3.26942396f},
        {0.0793188214f, 0.147410542f},
        {3.26929259f},
        {{-3.04769063f, -0.682162225f}}
    },
    { /* row 4 */
        {1.6451813f, 3.26929259f},
        {0.0896031931f, 0.184452116f},
        {2.84442139f},
        {{-5.59859419f, -0.582621336f}}
    },
    { /* row 5 */
        {2.31703424f, 2.84442139f},
        {0.0906974599f, 0.431142986f},
        {1.50187373f},
        {{-4.06083059f, -0.216473475f}}
    },
    /* Segment 1: stage 1 of the task. */
    { /* row 6 */
        {2.89596128f, 1.50187373f},
        {0.109091058f, 0.300199896f},
        {3.25421f},
        {{-1.04448199f, 0.123668447f}}
    },
    { /* row 7 */
        {-3.08497882f, 3.25421f},
        {0.0866937414f, 0.136193991f},
        {1.31735384f},
        {{-3.10725856f, -0.121884182f}}
    },
    { /* row 8 */
        {-2.44141722f, 1.31735384f},
        {0.101323098f, 0.261767238f},
        {-0.905940175f},
        {{-0.791320145f, 0.00551441731f}}
    },
    /* Segment 2: stage 0 of the task. */
    { /* row 9 */
        {-2.19259787f, -0.905940175f},
        {0.0796578601f, 0.0815819427f},
        {-0.970444977f},
        {{-0.269036591f, 0.0458477698f}}
    },
    { /* row 10 */
        {-2.38879633f, -0.970444977f},
        {0.0755451918f, 0.0251551308f},
        {-0.98557353f},
        {{-0.0956582204f, 0.209617078f}}
    },
    { /* row 11 */
        {-2.59495878f, -0.98557353f},
        {0.0782481581f, 0.0121077914f},
        {-0.988984764f},
        {{-0.0966370404f, 0.154472023f}}
    },
    { /* row 12 */
        {-2.80064011f, -0.988984764f},
        {0.0818763524f, 0.00923039857f},
        {-0.979339302f},
        {{-0.202828497f, 0.125608042f}}
    },
    { /* row 13 */
        {-3.00317073f, -0.979339302f},
        {0.0927923098f, 0.0177181512f},
        {-0.952101707f},
        {{-0.375608981f, 0.541057646f}}
    },
    { /* row 14 */
        {3.08335304f, -0.952101707f},
        {0.103125535f, 0.0440732464f},
        {1.50187373f},
        {{-0.819133997f, 2.59672356f}}
    },
};

/* The row that follows `row`. */
static long spin_after(long row)
{
    switch (row) {
    case 5: return 6; /* from segment 0 to segment 1 */
    case 8: return 9; /* from segment 1 to segment 2 */
    case 14: return 6; /* from segment 2 to segment 1 */
    default: return row + 1;
    }
}

/* `volatile` keeps a compiler from turning this into a call to the C library. */
static void spin_copy(volatile spin_real *to, const spin_real *from, int count)
{
    int i;
    /*@ loop unroll count; */
    for (i = 0; i < count; ++i) {
        to[i] = from[i];
    }
}

/* False for NaN. */
static int spin_within(spin_real value, spin_real radius)
{
    return value >= -radius && value <= radius;
}

/* A difference of angles, less its whole turns. The thresholds are pi, 3 pi and 5 pi. */
static spin_real spin_wrap(spin_real difference)
{
    int turns = 0;
    turns += (difference > 3.14159274f) - (difference < -3.14159274f);
    turns += (difference > 9.42477798f) - (difference < -9.42477798f);
    turns += (difference > 15.707963f) - (difference < -15.707963f);
    return difference - (spin_real)turns * 6.28318548f;
}

/* Writes the difference of the measurement from `centre` to d, and tells whether it is within `radius`. */
static int spin_is_near(const spin_real *x, const spin_real *centre, const spin_real *radius, spin_real *d)
{
    int i;
    d[SPIN_STATE_HEADING] = spin_wrap(x[SPIN_STATE_HEADING] - centre[SPIN_STATE_HEADING]);
    for (i = 0; i < SPIN_STATES; ++i) {
        if (!spin_within(d[i], radius[i])) {
            return 0;
        }
    }
    return 1;
}

/* One step of a run that has not stopped. It writes u only when it returns RUNNING. */
static int spin_advance(spin_t *c, const spin_real *x, spin_real *u)
{
    const spin_row *row;
    spin_real d[SPIN_WIDTH];
    long next;
    int i, j;

    for (i = 0; i < SPIN_STATES; ++i) {
        if (!spin_within(x[i], FLT_MAX)) {
            return SPIN_INVALID;
        }
    }

    if (c->row == SPIN_NO_ROW) {
        c->row = 0;
    }
    if (c->row < 0 || c->row >= SPIN_ROWS) {
        return SPIN_OUTSIDE; /* *c is damaged. */
    }
    row = &spin_rows[c->row];

    if (!spin_is_near(x, row->reference, row->monitor, d)) {
        return SPIN_OUTSIDE;
    }
    /*@ loop unroll SPIN_PAST; */
    for (i = SPIN_STATES; i < SPIN_WIDTH; ++i) {
        d[i] = c->past[i - SPIN_STATES] - row->reference[i];
        if (!spin_within(d[i], row->monitor[i])) {
            return SPIN_OUTSIDE;
        }
    }
    next = spin_after(c->row);
    if (next == SPIN_NO_ROW) {
        return SPIN_DONE;
    }

    /*@ loop unroll SPIN_INPUTS; */
    for (i = 0; i < SPIN_INPUTS; ++i) {
        spin_real sum = 0.0f;
        for (j = 0; j < SPIN_WIDTH; ++j) {
            sum += row->gain[i][j] * d[j];
        }
        sum += row->command[i];
        sum = sum >= spin_low[i] ? sum : spin_low[i];
        u[i] = sum <= spin_high[i] ? sum : spin_high[i];
    }

    spin_copy(&c->past[SPIN_PAST - SPIN_INPUTS], u, SPIN_INPUTS);
    c->row = next;
    return SPIN_RUNNING;
}

void spin_init(spin_t *c)
{
    int i;
    /*@ loop unroll SPIN_PAST; */
    for (i = 0; i < SPIN_PAST; i += SPIN_INPUTS) {
        spin_copy(&c->past[i], spin_idle, SPIN_INPUTS);
    }
    c->status = SPIN_RUNNING;
    c->row = SPIN_NO_ROW;
}

int spin_step(spin_t *c, const spin_real x[SPIN_STATES], spin_real u[SPIN_INPUTS])
{
    spin_real command[SPIN_INPUTS];

    spin_copy(command, spin_idle, SPIN_INPUTS);
    if (c->status == SPIN_RUNNING) {
        c->status = spin_advance(c, x, command);
    }
    spin_copy(u, command, SPIN_INPUTS);
    return c->status;
}
