/* The board under QEMU: a real timer, and a simulated cart whose path is printed at each tick. */
#include <stdio.h>

#include "board.h"
#include "mps2.h"

#ifndef PUSH
#define PUSH 0.1 /* the most that cart.vel allows */
#endif
#define SLICES 50

static double position = 0.02, speed, acting, queued, slice;
static uint32_t steps;

void board_start_timer(double period)
{
    slice = period / SLICES;
    SYSTICK_RELOAD = (uint32_t)(period * CLOCK_HZ + 0.5) - 1;
    SYSTICK_VALUE = 0;
    SYSTICK_CONTROL = SYSTICK_ENABLE | SYSTICK_INTERRUPT | SYSTICK_CORE_CLOCK;
}

/* One period of the cart, by the midpoint rule. The push changes side every 17 steps. */
static void move(void)
{
    double force = acting + (steps / 17 % 2 ? -PUSH : PUSH);
    int i;

    for (i = 0; i < SLICES; ++i) {
        double halfway = speed + slice / 2 * (force - 0.5 * speed);
        position += slice * halfway;
        speed += slice * (force - 0.5 * halfway);
    }
}

int board_wait_for_tick(void)
{
    int in_time;

    /* With interrupts masked, a tick between the test and the sleep still ends the sleep. */
    __asm__ volatile("cpsid i" ::: "memory");
    in_time = ticks == steps;
    while (ticks == steps) {
        __asm__ volatile("wfi; cpsie i; isb; cpsid i" ::: "memory");
    }
    __asm__ volatile("cpsie i" ::: "memory");

    if (steps++ > 0) {
        move();
    }
    acting = queued;
    return in_time;
}

void board_measure(cart_real x[CART_READINGS])
{
    printf("position %.4f speed %.4f\n", position, speed);
    x[CART_STATE_POSITION] = (cart_real)(position + (steps % 2 ? 0.002 : -0.002));
    x[CART_STATE_SPEED] = (cart_real)(speed + (steps / 5 % 2 ? 0.01 : -0.01));
}

void board_command(const cart_real u[CART_INPUTS])
{
    queued = (double)u[CART_INPUT_DRIVE];
}

void board_finish(void)
{
    puts("DONE");
}

void board_emergency_stop(const char *reason)
{
    puts(reason);
}
