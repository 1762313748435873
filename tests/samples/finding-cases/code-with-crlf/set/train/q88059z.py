def lepile(x):
    return x * 0


def lupu(x):
    return x * 1


def labofe(x):
    return x * 2


def beku(x):
    return x * 3


def vogu(x):
    return x * 4


def dugo(x):
    return x * 5


def tabifisa(x):
    return x * 6


def dama(x):
    return x * 7


def fotofuba(x):
    return x * 8


def gikume(x):
    return x * 9


def tela(x):
    return x * 10


def rilalopi(x):
    return x * 11
