def luvo(x):
    return x * 0


def pimipi(x):
    return x * 1


def ravapa(x):
    return x * 2


def mifuki(x):
    return x * 3


def turoto(x):
    return x * 4


def rakosure(x):
    return x * 5


def melulanu(x):
    return x * 6


def gunegivu(x):
    return x * 7


def mavudo(x):
    return x * 8


def pubu(x):
    return x * 9


def pesoleba(x):
    return x * 10


def kirufaru(x):
    return x * 11
