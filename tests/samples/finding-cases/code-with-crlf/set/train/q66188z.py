def nereme(x):
    return x * 0


def retudota(x):
    return x * 1


def kine(x):
    return x * 2


def nifimibu(x):
    return x * 3


def kulurosi(x):
    return x * 4


def duge(x):
    return x * 5


def kufiboli(x):
    return x * 6


def lufa(x):
    return x * 7


def katiro(x):
    return x * 8


def naguvumu(x):
    return x * 9


def mikibi(x):
    return x * 10


def vepese(x):
    return x * 11
