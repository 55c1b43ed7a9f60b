/* How a guest tells QEMU's plugin what to count: it moves one of these numbers into a register,
 * which any code may do, a BPF program included. Without the plugin nothing comes of it. */
#pragma once

enum mark {
    MARK_WORK = 0x5ca1fd00, /* the operations from here on are lookups or packets */
    MARK_HARNESS,           /* they are what is subtracted from those */
    MARK_BEGIN,             /* of one operation */
    MARK_END,
};

#if defined(__bpf__)
#define MARK(mark) __asm__ volatile("r0 = %0" : : "i"(mark) : "r0", "memory")
#elif defined(__x86_64__)
#define MARK(mark) __asm__ volatile("movl %0, %%eax" : : "i"(mark) : "eax", "memory")
#else
#define MARK(mark) ((void)0)
#endif
