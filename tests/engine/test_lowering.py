import numba

from hannan.engine.native import compiling_ahead, is_compiled, native
from hannan.engine.struct import Struct


class Scaled(Struct):
    def times(self, number, factor=None):
        return number if factor is None else number * factor

    def run(self, number):
        def doubled(each):
            return 2 * each

        return doubled(self.times(number)) + self.times(number, factor=10)


def test_defaults_keywords_and_inner_functions_compile():
    with compiling_ahead():
        assert native(Scaled().run)(3) == 36
        assert is_compiled(Scaled().run)


def test_the_users_own_numba_still_works():
    with compiling_ahead():
        native(Scaled().run)
    assert numba.njit(lambda a, b: max(a, b) / b)(6.0, 2.0) == 3
