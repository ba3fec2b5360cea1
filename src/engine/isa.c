#include "engine/isa.h"

mxb_status mxb_isa_find(const char *name, const mxb_isa **isa, mxb_error *error) {
    const mxb_isa *usable[3] = {NULL, NULL, &mxb_isa_portable};
#ifdef MXB_HAVE_X86
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        usable[1] = &mxb_isa_avx2;
        usable[0] = __builtin_cpu_supports("avx512f") ? &mxb_isa_avx512 : NULL;
    }
#endif
    const int index = mxb_word_index("avx512|avx2|portable|auto", name ? name : "auto");
    if (index < 0) {
        return MXB_BAD("unknown instruction set '%.60s'; choose avx512, avx2, portable or auto", name);
    }
    const mxb_isa *best = usable[0] ? usable[0] : usable[1] ? usable[1] : usable[2];
    *isa = index < 3 ? usable[index] : best;
    return *isa ? MXB_OK : MXB_BAD("this CPU lacks %s; the best that it has is %s", name, best->name);
}

const char *mxb_isa_name(const mxb_isa *isa) {
    return isa->name;
}

uint64_t mxb_flush_subnormals(void) {
    uint64_t mode = 0;
#if defined(__SSE2__)
    mode = __builtin_ia32_stmxcsr();
    mxb_restore_float_mode(mode | 0x8040); /* flush-to-zero and denormals-are-zero */
#elif defined(__aarch64__)
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    mxb_restore_float_mode(mode | UINT64_C(1) << 24);
#endif
    return mode;
}

void mxb_restore_float_mode(uint64_t mode) {
#if defined(__SSE2__)
    __builtin_ia32_ldmxcsr((unsigned)mode);
#elif defined(__aarch64__)
    __asm__ volatile("msr fpcr, %0" : : "r"(mode));
#else
    (void)mode;
#endif
}
