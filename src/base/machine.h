/* What this process may use of the machine. */
#ifndef MXB_BASE_MACHINE_H
#define MXB_BASE_MACHINE_H

#include <stddef.h>

/* Bytes: the least of the physical memory, the cgroup's limit and what the address-space limit leaves. */
double mxb_machine_memory(void);
/* Bytes that `ulimit -v` still allows; infinity without one. */
double mxb_machine_address_space(void);
/* Cores in the affinity mask. */
int mxb_machine_cores(void);
/* Cores that the machine has online. */
int mxb_machine_all_cores(void);
/* The least of the affinity mask, the cgroup's quota, OMP_NUM_THREADS and SLURM_CPUS_PER_TASK. */
int mxb_default_threads(void);
/* The tightest CPU quota, in cores, on the cgroups that `membership` lists under the mount `root`; else infinity. */
double mxb_cgroup_cores(const char *membership, const char *root);
void mxb_machine_cpu_name(char *name, size_t size);
/* A monotonic clock. */
double mxb_seconds(void);

#endif
