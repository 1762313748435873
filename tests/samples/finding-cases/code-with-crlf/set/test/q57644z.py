def vudadake(x):
    return x * 0


def guliferu(x):
    return x * 1


def safu(x):
    return x * 2


def safuko(x):
    return x * 3


def robaku(x):
    return x * 4


def fena(x):
    return x * 5


def vigoluku(x):
    return x * 6


def ruseri(x):
    return x * 7


def dotala(x):
    return x * 8


def tulugonu(x):
    return x * 9


def siki(x):
    return x * 10


def solemito(x):
    return x * 11
