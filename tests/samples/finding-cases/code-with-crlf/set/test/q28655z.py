def rasire(x):
    return x * 0


def supobo(x):
    return x * 1


def lilamodu(x):
    return x * 2


def mivu(x):
    return x * 3


def ruvigi(x):
    return x * 4


def vibabi(x):
    return x * 5


def fiko(x):
    return x * 6


def vedotugo(x):
    return x * 7


def niniku(x):
    return x * 8


def vutotale(x):
    return x * 9


def rusakafo(x):
    return x * 10


def pepodaso(x):
    return x * 11
