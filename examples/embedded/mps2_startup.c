/* From reset to main. Output and the exit status reach the host by semihosting. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "mps2.h"

#define COPROCESSOR_ACCESS (*(volatile uint32_t *)0xE000ED88)

extern char data_image[], data_start[], data_end[], bss_start[], bss_end[], stack_top[];
void initialise_monitor_handles(void);
int main(void);

volatile uint32_t ticks;

static void on_reset(void)
{
    int status;

    COPROCESSOR_ACCESS |= 0xFu << 20; /* the floating-point unit */
    __asm__ volatile("dsb; isb");
    memcpy(data_start, data_image, (size_t)(data_end - data_start));
    memset(bss_start, 0, (size_t)(bss_end - bss_start));
    initialise_monitor_handles();
    status = main();
    fflush(stdout);
    _exit(status);
}

static void on_fault(void)
{
    _exit(70);
}

static void on_tick(void)
{
    ++ticks;
}

__attribute__((section(".vectors"), used)) static const struct {
    void *stack;
    void (*handlers[15])(void);
} vectors = {stack_top, {on_reset, on_fault, on_fault, [14] = on_tick}};
