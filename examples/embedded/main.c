/* The timer loop: one measurement and one command a period, and an answer to each status. */
#include "board.h"
#include "cart.h"

int main(void)
{
    cart_t controller;
    cart_real x[CART_READINGS];
    cart_real u[CART_INPUTS];

    cart_init(&controller);
    board_start_timer(CART_PERIOD);

    while (board_wait_for_tick()) {
        int status;

        board_measure(x);
        status = cart_step(&controller, x, u);
        board_command(u);

        /* After RUNNING ends, u is the idle command, and nothing is proved of what the plant does under it. */
        switch (status) {
        case CART_RUNNING:
            break;
        case CART_DONE:
            board_finish();
            return 0;
        case CART_OUTSIDE:
            board_emergency_stop("OUTSIDE: the plant, a disturbance or a sensor is not as the task file says");
            return 1;
        default:
            board_emergency_stop("INVALID: a sensor gave NaN or infinity");
            return 1;
        }
    }

    board_emergency_stop("a step took longer than the period");
    return 1;
}
