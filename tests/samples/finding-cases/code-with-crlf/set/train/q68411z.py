def bugo(x):
    return x * 0


def kuboga(x):
    return x * 1


def datufu(x):
    return x * 2


def tota(x):
    return x * 3


def bosose(x):
    return x * 4


def keladivo(x):
    return x * 5


def mive(x):
    return x * 6


def bosoku(x):
    return x * 7


def rolosi(x):
    return x * 8


def pata(x):
    return x * 9


def bove(x):
    return x * 10


def teba(x):
    return x * 11
