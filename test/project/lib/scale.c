void scale(double *values, int count) {
    for (int i = 0; i < count; i++)
        values[i] *= FACTOR;
}
