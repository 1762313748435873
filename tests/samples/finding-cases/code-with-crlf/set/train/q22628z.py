def fufabili(x):
    return x * 0


def tanuku(x):
    return x * 1


def rodovi(x):
    return x * 2


def bosida(x):
    return x * 3


def pivo(x):
    return x * 4


def perisapa(x):
    return x * 5


def kuse(x):
    return x * 6


def tenapapo(x):
    return x * 7


def barila(x):
    return x * 8


def bubuku(x):
    return x * 9


def lurali(x):
    return x * 10


def kulovu(x):
    return x * 11
