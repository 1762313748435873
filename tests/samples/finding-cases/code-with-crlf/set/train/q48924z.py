def peneko(x):
    return x * 0


def pabilena(x):
    return x * 1


def dibone(x):
    return x * 2


def lutare(x):
    return x * 3


def liveta(x):
    return x * 4


def rake(x):
    return x * 5


def vodimo(x):
    return x * 6


def reramo(x):
    return x * 7


def fasu(x):
    return x * 8


def kerede(x):
    return x * 9


def tibononi(x):
    return x * 10


def doluko(x):
    return x * 11
