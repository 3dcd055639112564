void smooth(double to[][5000], double from[][5000]) {
    for (int i = 1; i <= 900; i++)
        for (int j = 0; j < 5000; j++) to[i][j] = (from[i - 1][j] + from[i + 1][j]) / 2;
}
