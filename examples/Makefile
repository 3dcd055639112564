# An ordinary makefile. With `make CC=pcc FC=pcc` its programs are parallel.

CFLAGS = -O3
FFLAGS = -O3
FC = gfortran

all: heat-c heat-fortran

heat-c: heat.c
	$(CC) $(CFLAGS) -MMD -MP heat.c -o $@

heat-fortran: heat.f90
	$(FC) $(FFLAGS) heat.f90 -o $@

-include heat-c.d
