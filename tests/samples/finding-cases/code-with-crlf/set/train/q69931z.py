def nivufu(x):
    return x * 0


def dorusido(x):
    return x * 1


def loriguke(x):
    return x * 2


def dotobitu(x):
    return x * 3


def penumele(x):
    return x * 4


def munigola(x):
    return x * 5


def neferefu(x):
    return x * 6


def nodegu(x):
    return x * 7


def napalome(x):
    return x * 8


def satefe(x):
    return x * 9


def beruto(x):
    return x * 10


def gitovofi(x):
    return x * 11
