def tuliguri(x):
    return x * 0


def vere(x):
    return x * 1


def telodepu(x):
    return x * 2


def kevuluvi(x):
    return x * 3


def runi(x):
    return x * 4


def tubimale(x):
    return x * 5


def pagopadi(x):
    return x * 6


def rugebile(x):
    return x * 7


def furode(x):
    return x * 8


def morama(x):
    return x * 9


def vita(x):
    return x * 10


def lukifabo(x):
    return x * 11
