program: src/main.o libgrid.a
	$(FC) $(LDFLAGS) src/main.o -L. -lgrid -o $@

libgrid.a: lib/grid.o lib/scale.o lib/unused.o
	$(AR) rcs $@ $^

src/main.o: lib/grid.o

%.o: %.f90
	mkdir -p modules
	$(FC) -O2 -J modules -c $< -o $@

CFLAGS = -O2 -DFACTOR=2 -MMD
