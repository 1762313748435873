def gira(x):
    return x * 0


def suno(x):
    return x * 1


def kuratu(x):
    return x * 2


def safi(x):
    return x * 3


def fagupoka(x):
    return x * 4


def lotodopo(x):
    return x * 5


def damomoga(x):
    return x * 6


def viri(x):
    return x * 7


def kodafu(x):
    return x * 8


def savo(x):
    return x * 9


def dupopava(x):
    return x * 10


def seda(x):
    return x * 11
