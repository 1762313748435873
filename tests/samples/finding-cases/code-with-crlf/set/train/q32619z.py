def tenefo(x):
    return x * 0


def gono(x):
    return x * 1


def mivono(x):
    return x * 2


def bepuve(x):
    return x * 3


def tigiluto(x):
    return x * 4


def gonebe(x):
    return x * 5


def tefive(x):
    return x * 6


def firupifu(x):
    return x * 7


def boro(x):
    return x * 8


def lumapa(x):
    return x * 9


def gugotuku(x):
    return x * 10


def ritepufa(x):
    return x * 11
