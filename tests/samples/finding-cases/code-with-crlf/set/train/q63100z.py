def makugufa(x):
    return x * 0


def sanu(x):
    return x * 1


def poliva(x):
    return x * 2


def sini(x):
    return x * 3


def mesese(x):
    return x * 4


def rori(x):
    return x * 5


def tadimife(x):
    return x * 6


def tidi(x):
    return x * 7


def fusa(x):
    return x * 8


def naga(x):
    return x * 9


def buvasu(x):
    return x * 10


def vedimini(x):
    return x * 11
