/* Written by velc. Do not edit: `velc check` rejects any change.
 *
 * words.h states what the proof assumes. Each step follows one row of a table:
 *
 *     y = measurement
 *     d = y - reference
 *     OUTSIDE unless |d| <= monitor in every entry
 *     DONE if no row follows
 *     u = clamp(command + gain d)
 *
 * The `loop unroll` comments guide Frama-C's analysis, and mean nothing to a compiler.
 */
#include "words.h"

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

#define WORDS_PAST 0 /* entries of y that are past commands */
#define WORDS_WIDTH (WORDS_STATES + WORDS_PAST)
#define WORDS_ROWS 39L
#define WORDS_NO_ROW (-1L)

typedef struct {
    words_real reference[WORDS_WIDTH];
    words_real monitor[WORDS_WIDTH];
    words_real command[WORDS_INPUTS];
    words_real gain[WORDS_INPUTS][WORDS_WIDTH];
} words_row;

static const words_real words_low[WORDS_INPUTS] = {-2.0f};
static const words_real words_high[WORDS_INPUTS] = {2.0f};
static const words_real words_idle[WORDS_INPUTS] = {0.0f};

static const words_row words_rows[WORDS_ROWS] = {
    /* Segment 0: stage 0 of the task. */
    { /* row 0 */
        {0.0f, 0.0f},
        {0.00208000047f, 0.00208000047f},
        {1.91841424f},
        {{-1.00385427f, -1.59424055f}}
    },
    { /* row 1 */
        {0.00935229007f, 0.184950367f},
        {0.00231166137f, 0.00523209479f},
        {1.91865969f},
        {{-1.07060921f, -1.74725628f}}
    },
    { /* row 2 */
        {0.0366982967f, 0.361085474f},
        {0.00282365829f, 0.00780238863f},
        {1.92115748f},
        {{-1.12976599f, -1.84010422f}}
    },
    { /* row 3 */
        {0.0814836398f, 0.534362435f},
        {0.00354070798f, 0.00963358209f},
        {1.92514765f},
        {{-1.18385983f, -1.88023603f}}
    },
    { /* row 4 */
        {0.143563896f, 0.707175314f},
        {0.00439980766f, 0.0108944951f},
        {1.93020844f},
        {{-1.28391171f, -1.88461757f}}
    },
    { /* row 5 */
        {0.222937047f, 0.880271316f},
        {0.00536623783f, 0.0117622595f},
        {1.93627799f},
        {{-1.32585359f, -1.85935962f}}
    },
    { /* row 6 */
        {0.319646686f, 1.05391788f},
        {0.00640001986f, 0.0123544345f},
        {1.94303501f},
        {{-1.35595322f, -1.81248331f}}
    },
    { /* row 7 */
        {0.433753878f, 1.22822607f},
        {0.00747686578f, 0.0127407014f},
        {1.95033777f},
        {{-1.36689425f, -1.73900938f}}
    },
    { /* row 8 */
        {0.565328181f, 1.40326107f},
        {0.00857892539f, 0.0129813654f},
        {1.95053363f},
        {{-1.34969127f, -1.63411212f}}
    },
    { /* row 9 */
        {0.714406908f, 1.57831466f},
        {0.0096945418f, 0.0131382216f},
        {1.95124984f},
        {{-1.29454195f, -1.49480343f}}
    },
    { /* row 10 */
        {0.880994618f, 1.75343966f},
        {0.0108187441f, 0.0134847397f},
        {0.479519308f},
        {{-4.53737497f, -5.02962589f}}
    },
    { /* row 11 */
        {1.05773616f, 1.78139174f},
        {0.0116814403f, 0.0116260061f},
        {-1.89531958f},
        {{-4.05613041f, -4.26670742f}}
    },
    { /* row 12 */
        {1.22539866f, 1.57185984f},
        {0.0121582281f, 0.0131737208f},
        {-1.92698729f},
        {{-2.45781231f, -2.43318844f}}
    },
    { /* row 13 */
        {1.37194967f, 1.35916162f},
        {0.0125085479f, 0.0150590194f},
        {-1.91829395f},
        {{-2.66687918f, -2.34366798f}}
    },
    { /* row 14 */
        {1.4972744f, 1.14733422f},
        {0.0128357653f, 0.0167799015f},
        {-1.91399705f},
        {{-2.66200733f, -2.22345471f}}
    },
    { /* row 15 */
        {1.60143828f, 0.935945451f},
        {0.0131293191f, 0.0180936866f},
        {-1.91270733f},
        {{-2.53210592f, -2.04620123f}}
    },
    { /* row 16 */
        {1.68447137f, 0.724733353f},
        {0.0133971265f, 0.0191050265f},
        {-1.91389561f},
        {{-2.24366641f, -1.82511163f}}
    },
    { /* row 17 */
        {1.74638653f, 0.513658702f},
        {0.0136682829f, 0.0198601075f},
        {-1.91594231f},
        {{-1.78890979f, -1.60181177f}}
    },
    /* Segment 1: stage 1 of the task. */
    { /* row 18 */
        {1.7872324f, 0.303691208f},
        {0.0140106194f, 0.0208543967f},
        {-1.9148072f},
        {{-1.38012993f, -1.52828407f}}
    },
    { /* row 19 */
        {1.80730462f, 0.0992953628f},
        {0.0144633316f, 0.0212617777f},
        {-1.91019535f},
        {{-1.09541976f, -1.56177068f}}
    },
    { /* row 20 */
        {1.80755234f, -0.091908969f},
        {0.0150236674f, 0.0202669036f},
        {-1.90528798f},
        {{-1.0537405f, -1.73249352f}}
    },
    /* Segment 2: stage 2 of the task. */
    { /* row 21 */
        {1.78936756f, -0.270314753f},
        {0.0156692993f, 0.019702265f},
        {-1.90346789f},
        {{-1.10509646f, -1.83211589f}}
    },
    { /* row 22 */
        {1.75367785f, -0.44297865f},
        {0.016355481f, 0.019483855f},
        {-1.90390503f},
        {{-1.1733954f, -1.90123415f}}
    },
    { /* row 23 */
        {1.70082271f, -0.613986194f},
        {0.017067425f, 0.0190558024f},
        {-1.90723038f},
        {{-1.24216497f, -1.93464899f}}
    },
    { /* row 24 */
        {1.63087821f, -0.784868658f},
        {0.0177633725f, 0.0186668336f},
        {-1.91275311f},
        {{-1.31269228f, -1.94854283f}}
    },
    { /* row 25 */
        {1.54382515f, -0.956184685f},
        {0.0184145812f, 0.0184411556f},
        {-1.92003787f},
        {{-1.38326097f, -1.94598007f}}
    },
    { /* row 26 */
        {1.43960583f, -1.12819874f},
        {0.0190099981f, 0.0184214432f},
        {-1.92899418f},
        {{-1.44960427f, -1.92351735f}}
    },
    { /* row 27 */
        {1.31814086f, -1.30110073f},
        {0.0195424277f, 0.0186317842f},
        {-1.93517125f},
        {{-1.50468886f, -1.87452555f}}
    },
    { /* row 28 */
        {1.17935503f, -1.47461855f},
        {0.0200079847f, 0.019089492f},
        {-1.93631184f},
        {{-1.53832293f, -1.79085839f}}
    },
    { /* row 29 */
        {1.0232116f, -1.64824986f},
        {0.0204087738f, 0.0197365191f},
        {-0.211371332f},
        {{-6.43992996f, -6.45938587f}}
    },
    { /* row 30 */
        {0.858329833f, -1.64938712f},
        {0.0203237776f, 0.0209192708f},
        {1.91657948f},
        {{-3.13821244f, -2.87090278f}}
    },
    { /* row 31 */
        {0.703974068f, -1.43772948f},
        {0.0197498705f, 0.023523584f},
        {1.90127146f},
        {{-3.58917499f, -2.96472049f}}
    },
    { /* row 32 */
        {0.5707075f, -1.22760344f},
        {0.0190943461f, 0.0257702451f},
        {1.88778055f},
        {{-4.08578968f, -3.01080155f}}
    },
    { /* row 33 */
        {0.458385885f, -1.01883113f},
        {0.0183359366f, 0.0275640246f},
        {1.87694156f},
        {{-4.57156515f, -2.96186113f}}
    },
    { /* row 34 */
        {0.366886437f, -0.811166644f},
        {0.0174618792f, 0.0289622191f},
        {1.87000716f},
        {{-4.91961908f, -2.75404406f}}
    },
    { /* row 35 */
        {0.296114206f, -0.604321003f},
        {0.0164748281f, 0.0304451901f},
        {1.8683548f},
        {{-4.92305422f, -2.33641553f}}
    },
    { /* row 36 */
        {0.245994896f, -0.398277789f},
        {0.0154192364f, 0.0325039588f},
        {1.8718189f},
        {{-4.38048792f, -1.74177945f}}
    },
    { /* row 37 */
        {0.216385543f, -0.194805607f},
        {0.0144162998f, 0.0343698077f},
        {1.8776015f},
        {{-3.2458837f, -1.12255824f}}
    },
    /* Segment 3: stage 3 of the task. */
    { /* row 38 */
        {0.206754237f, 4.60265248e-09f},
        {0.0135812731f, 0.0349892564f},
        {2.79837709e-09f},
        {{-16.0576916f, -5.5147357f}}
    },
};

/* The row that follows `row`. */
static long words_after(long row)
{
    switch (row) {
    case 17: return 18; /* from segment 0 to segment 1 */
    case 20: return 21; /* from segment 1 to segment 2 */
    case 37: return 38; /* from segment 2 to segment 3 */
    case 38: return 38; /* from segment 3 to segment 3 */
    default: return row + 1;
    }
}

/* `volatile` keeps a compiler from turning this into a call to the C library. */
static void words_copy(volatile words_real *to, const words_real *from, int count)
{
    int i;
    /*@ loop unroll count; */
    for (i = 0; i < count; ++i) {
        to[i] = from[i];
    }
}

/* False for NaN. */
static int words_within(words_real value, words_real radius)
{
    return value >= -radius && value <= radius;
}

/* Writes the difference of the measurement from `centre` to d, and tells whether it is within `radius`. */
static int words_is_near(const words_real *x, const words_real *centre, const words_real *radius, words_real *d)
{
    int i;
    d[WORDS_STATE_SIGNAL] = x[WORDS_STATE_SIGNAL] - centre[WORDS_STATE_SIGNAL];
    d[WORDS_STATE_HIDDEN] = x[WORDS_STATE_HIDDEN] - centre[WORDS_STATE_HIDDEN];
    for (i = 0; i < WORDS_STATES; ++i) {
        if (!words_within(d[i], radius[i])) {
            return 0;
        }
    }
    return 1;
}

/* One step of a run that has not stopped. It writes u only when it returns RUNNING. */
static int words_advance(words_t *c, const words_real *x, words_real *u)
{
    const words_row *row;
    words_real d[WORDS_WIDTH];
    long next;
    int i, j;

    for (i = 0; i < WORDS_STATES; ++i) {
        if (!words_within(x[i], FLT_MAX)) {
            return WORDS_INVALID;
        }
    }

    if (c->row == WORDS_NO_ROW) {
        c->row = 0;
    }
    if (c->row < 0 || c->row >= WORDS_ROWS) {
        return WORDS_OUTSIDE; /* *c is damaged. */
    }
    row = &words_rows[c->row];

    if (!words_is_near(x, row->reference, row->monitor, d)) {
        return WORDS_OUTSIDE;
    }
    next = words_after(c->row);
    if (next == WORDS_NO_ROW) {
        return WORDS_DONE;
    }

    /*@ loop unroll WORDS_INPUTS; */
    for (i = 0; i < WORDS_INPUTS; ++i) {
        words_real sum = 0.0f;
        for (j = 0; j < WORDS_WIDTH; ++j) {
            sum += row->gain[i][j] * d[j];
        }
        sum += row->command[i];
        sum = sum >= words_low[i] ? sum : words_low[i];
        u[i] = sum <= words_high[i] ? sum : words_high[i];
    }

    c->row = next;
    return WORDS_RUNNING;
}

void words_init(words_t *c)
{
    c->status = WORDS_RUNNING;
    c->row = WORDS_NO_ROW;
}

int words_step(words_t *c, const words_real x[WORDS_STATES], words_real u[WORDS_INPUTS])
{
    words_real command[WORDS_INPUTS];

    words_copy(command, words_idle, WORDS_INPUTS);
    if (c->status == WORDS_RUNNING) {
        c->status = words_advance(c, x, command);
    }
    words_copy(u, command, WORDS_INPUTS);
    return c->status;
}
