def timonule(x):
    return x * 0


def patoro(x):
    return x * 1


def rofi(x):
    return x * 2


def nita(x):
    return x * 3


def tepo(x):
    return x * 4


def dodelo(x):
    return x * 5


def kafuvo(x):
    return x * 6


def gebebopi(x):
    return x * 7


def tudu(x):
    return x * 8


def giru(x):
    return x * 9


def vato(x):
    return x * 10


def sine(x):
    return x * 11
