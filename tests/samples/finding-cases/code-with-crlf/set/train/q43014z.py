def ronuto(x):
    return x * 0


def pabi(x):
    return x * 1


def gogukenu(x):
    return x * 2


def lupima(x):
    return x * 3


def rimimabe(x):
    return x * 4


def ropape(x):
    return x * 5


def popo(x):
    return x * 6


def fute(x):
    return x * 7


def pamalo(x):
    return x * 8


def gidufu(x):
    return x * 9


def feri(x):
    return x * 10


def kerevote(x):
    return x * 11
