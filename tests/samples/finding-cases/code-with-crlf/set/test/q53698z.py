def ketadeso(x):
    return x * 0


def fusibapo(x):
    return x * 1


def kivo(x):
    return x * 2


def rolu(x):
    return x * 3


def kobi(x):
    return x * 4


def vupeguna(x):
    return x * 5


def bolo(x):
    return x * 6


def fesa(x):
    return x * 7


def nonekevo(x):
    return x * 8


def bite(x):
    return x * 9


def deditufe(x):
    return x * 10


def kitaveni(x):
    return x * 11
