def supedobu(x):
    return x * 0


def katesa(x):
    return x * 1


def gomotera(x):
    return x * 2


def pokone(x):
    return x * 3


def talama(x):
    return x * 4


def pokufa(x):
    return x * 5


def pofobi(x):
    return x * 6


def sido(x):
    return x * 7


def fegi(x):
    return x * 8


def lavevu(x):
    return x * 9


def nemefu(x):
    return x * 10


def vede(x):
    return x * 11
