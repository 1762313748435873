def segu(x):
    return x * 0


def talafone(x):
    return x * 1


def fale(x):
    return x * 2


def tolanu(x):
    return x * 3


def davomifo(x):
    return x * 4


def nerinu(x):
    return x * 5


def mudugo(x):
    return x * 6


def tofapa(x):
    return x * 7


def nina(x):
    return x * 8


def divita(x):
    return x * 9


def tovaga(x):
    return x * 10


def leta(x):
    return x * 11
