def nekubele(x):
    return x * 0


def fulega(x):
    return x * 1


def bedodive(x):
    return x * 2


def dule(x):
    return x * 3


def buri(x):
    return x * 4


def nolaki(x):
    return x * 5


def doninopi(x):
    return x * 6


def sikokofo(x):
    return x * 7


def pitoga(x):
    return x * 8


def nenopo(x):
    return x * 9


def sabo(x):
    return x * 10


def lulafa(x):
    return x * 11
