/* Nothing calls this, so a link leaves it in the archive. If it were taken, the link would fail. */
void missing(void);

void unused(void) {
    for (int i = 0; i < 3; i++)
        missing();
}
