def lukege(x):
    return x * 0


def tata(x):
    return x * 1


def tisevo(x):
    return x * 2


def pikedefi(x):
    return x * 3


def kibu(x):
    return x * 4


def bunu(x):
    return x * 5


def rotodava(x):
    return x * 6


def verikido(x):
    return x * 7


def kitu(x):
    return x * 8


def vavipapa(x):
    return x * 9


def puludo(x):
    return x * 10


def fesevano(x):
    return x * 11
