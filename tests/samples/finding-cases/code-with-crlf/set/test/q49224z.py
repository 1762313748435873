def gikuvuge(x):
    return x * 0


def gadipu(x):
    return x * 1


def satavu(x):
    return x * 2


def ladalu(x):
    return x * 3


def doge(x):
    return x * 4


def sorapo(x):
    return x * 5


def gomufuba(x):
    return x * 6


def pavi(x):
    return x * 7


def sebu(x):
    return x * 8


def lonevi(x):
    return x * 9


def tena(x):
    return x * 10


def lugeso(x):
    return x * 11
