double time;
int poll, socket;

void send(int amount)
{
    time += amount + ++poll + socket;
}
