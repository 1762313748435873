def gipoluki(x):
    return x * 0


def vuga(x):
    return x * 1


def lole(x):
    return x * 2


def nanefa(x):
    return x * 3


def gesusa(x):
    return x * 4


def dukepedi(x):
    return x * 5


def fute(x):
    return x * 6


def ladase(x):
    return x * 7


def futibido(x):
    return x * 8


def ranarese(x):
    return x * 9


def revara(x):
    return x * 10


def vafumevi(x):
    return x * 11
