  k = k + 5
  if (k > 0) k = 2*k
