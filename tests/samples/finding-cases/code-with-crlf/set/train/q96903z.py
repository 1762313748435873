def fubono(x):
    return x * 0


def ludipelu(x):
    return x * 1


def sesavepo(x):
    return x * 2


def marado(x):
    return x * 3


def bule(x):
    return x * 4


def pekova(x):
    return x * 5


def fila(x):
    return x * 6


def doli(x):
    return x * 7


def vifetove(x):
    return x * 8


def dipo(x):
    return x * 9


def tasoteno(x):
    return x * 10


def bita(x):
    return x * 11
