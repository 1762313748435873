def mena(x):
    return x * 0


def sudo(x):
    return x * 1


def biridole(x):
    return x * 2


def pafatepe(x):
    return x * 3


def lorire(x):
    return x * 4


def bunagati(x):
    return x * 5


def gomakibu(x):
    return x * 6


def logotevu(x):
    return x * 7


def lavireme(x):
    return x * 8


def redi(x):
    return x * 9


def solonuto(x):
    return x * 10


def paku(x):
    return x * 11
