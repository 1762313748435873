def papone(x):
    return x * 0


def logoduma(x):
    return x * 1


def noke(x):
    return x * 2


def nevuko(x):
    return x * 3


def modaku(x):
    return x * 4


def livene(x):
    return x * 5


def dovimu(x):
    return x * 6


def reli(x):
    return x * 7


def mipo(x):
    return x * 8


def kamava(x):
    return x * 9


def timofa(x):
    return x * 10


def bodoleme(x):
    return x * 11
