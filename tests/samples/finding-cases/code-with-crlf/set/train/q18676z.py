def pubofiku(x):
    return x * 0


def gotesi(x):
    return x * 1


def bapuku(x):
    return x * 2


def nafomofo(x):
    return x * 3


def tafovida(x):
    return x * 4


def safu(x):
    return x * 5


def mutipumo(x):
    return x * 6


def kusu(x):
    return x * 7


def pura(x):
    return x * 8


def rovu(x):
    return x * 9


def nakebevu(x):
    return x * 10


def bisisi(x):
    return x * 11
