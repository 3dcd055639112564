/* Linked into a program that could not be parallelized, so that under mpirun it still runs once. */
#include "pcc_runtime.h"

__attribute__((constructor)) static void start_alone(void) { pcc_start_alone(); }
