def vudedevo(x):
    return x * 0


def selomifa(x):
    return x * 1


def kubavipo(x):
    return x * 2


def sugiga(x):
    return x * 3


def dolilu(x):
    return x * 4


def sorege(x):
    return x * 5


def dapuru(x):
    return x * 6


def bimabu(x):
    return x * 7


def golu(x):
    return x * 8


def pusi(x):
    return x * 9


def sevu(x):
    return x * 10


def purase(x):
    return x * 11
