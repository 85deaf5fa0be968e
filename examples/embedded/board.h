/* What the timer loop needs from the hardware. */
#ifndef BOARD_H
#define BOARD_H

#include "cart.h"

void board_start_timer(double period);

/* Sleeps until the timer's next tick. Returns 0 if that tick has already passed. */
int board_wait_for_tick(void);

void board_measure(cart_real x[CART_READINGS]);

/* The command acts from the next tick. */
void board_command(const cart_real u[CART_INPUTS]);

/* Both end the run. The second also does whatever makes this machine safe, such as closing a brake. */
void board_finish(void);
void board_emergency_stop(const char *reason);

#endif
