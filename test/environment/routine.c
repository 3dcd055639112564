#include <pcc.h>

double shared_sum(const double *values, int count) {
  double sum = 0;
  for (int i = pcc_node(); i < count; i += pcc_nodes())
    sum += values[i];
  pcc_combine(pcc_sum, &sum, 1);
  return sum;
}
