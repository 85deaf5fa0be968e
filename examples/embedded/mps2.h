/* The Cortex-M4's SysTick timer, as it is clocked on the MPS2 board. */
#ifndef MPS2_H
#define MPS2_H

#include <stdint.h>

#define CLOCK_HZ 25000000
#define SYSTICK_CONTROL (*(volatile uint32_t *)0xE000E010)
#define SYSTICK_RELOAD (*(volatile uint32_t *)0xE000E014)
#define SYSTICK_VALUE (*(volatile uint32_t *)0xE000E018)

enum { SYSTICK_ENABLE = 1, SYSTICK_INTERRUPT = 2, SYSTICK_CORE_CLOCK = 4 };

/* How often the timer has interrupted. */
extern volatile uint32_t ticks;

#endif
