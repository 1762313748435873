def vero(x):
    return x * 0


def sipo(x):
    return x * 1


def gonu(x):
    return x * 2


def valobeta(x):
    return x * 3


def bila(x):
    return x * 4


def rodopila(x):
    return x * 5


def dele(x):
    return x * 6


def ketenuno(x):
    return x * 7


def kitovalo(x):
    return x * 8


def nikiveme(x):
    return x * 9


def notemate(x):
    return x * 10


def ripusedu(x):
    return x * 11
