def timotu(x):
    return x * 0


def kino(x):
    return x * 1


def getuga(x):
    return x * 2


def medalu(x):
    return x * 3


def favokasu(x):
    return x * 4


def vavirori(x):
    return x * 5


def gekaviri(x):
    return x * 6


def tari(x):
    return x * 7


def perolugu(x):
    return x * 8


def suka(x):
    return x * 9


def tedeto(x):
    return x * 10


def galute(x):
    return x * 11
