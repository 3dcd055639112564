void advance(int n, const double *old, double *new);
double checksum(int n, const double *a);
