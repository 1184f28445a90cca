"""Objects whose fields Python and compiled code share."""

import inspect
from collections.abc import Hashable, Iterator
from typing import Any, ClassVar, Self

import numpy as np

from hannan.engine.arrays import address_of, floats, has_room

# A scalar takes one word. Any other field takes three: an address and up to two lengths.
_SCALARS = (float, int, bool)
_REFERENCE_WORDS = 3
_VECTOR = (np.ndarray, "d", 1)


class Struct:
    """A class whose methods compile, and run unchanged as plain Python.

    Annotate every field in the class body. A `float`, `int` or `bool` starts at zero, and compiled
    code may assign to it. Any other field holds a C-contiguous array, a struct or a tuple of like
    structs (index it, as compiled code cannot iterate it); only Python may rebind it. A float
    vector that `floats` did not make is copied. The
    classes of the structs held are fixed at compile time, so a call through a field costs nothing.
    Attributes with no annotation are for Python alone.
    """

    layout: ClassVar[dict[str, "Scalar | Reference"]] = {}
    references: ClassVar[tuple[str, ...]] = ()
    transient: ClassVar[set[str]] = set()
    """The fields that hold no state: inputs, scratch, and what a new struct works out itself."""
    _size: ClassVar[int] = 1

    def __init_subclass__(cls) -> None:
        cls.layout = dict(cls.layout)
        cls.transient = {name for base in cls.__mro__ for name in vars(base).get("transient", ())}
        for name, annotation in inspect.get_annotations(cls).items():
            scalar = annotation in _SCALARS
            field = Scalar(cls._size, annotation) if scalar else Reference(cls._size, name)
            cls.layout[name] = field
            cls._size += 1 if scalar else _REFERENCE_WORDS
            setattr(cls, name, field)
        cls.references = tuple(n for n, each in cls.layout.items() if isinstance(each, Reference))

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        self = super().__new__(cls)
        words = np.zeros(cls._size, np.int64)
        memory = words.data.cast("B")
        self.__dict__.update(address=address_of(words), d=memory.cast("d"), q=memory.cast("q"))
        return self

    def __getstate__(self) -> dict[str, Any]:
        kept = self.__dict__.keys() - {"address", "d", "q", "tuples", "link"}
        return {name: getattr(self, name) for name in sorted(kept | self.layout.keys())}

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name, value in state.items():
            setattr(self, name, value)

    def state(self) -> dict[str, Any]:
        """The scalars and arrays that are not transient."""
        fields = {name: getattr(self, name) for name in self.layout if name not in self.transient}
        return {name: each for name, each in fields.items() if not isinstance(each, Struct | tuple)}

    def cell(self, name: str) -> Any:
        """An int or bool field as a view of one word, which is quicker to read."""
        word = self.layout[name].word
        return self.__dict__["q"][word : word + 1]

    def regions(self) -> list[memoryview]:
        """The memory that holds the state."""
        arrays = (each for each in self.state().values() if isinstance(each, np.ndarray))
        return [self.__dict__["q"].cast("B"), *(a.data.cast("B") for a in arrays if a.size)]


class Scalar(property):
    def __init__(self, word: int, kind: type) -> None:
        def write(struct: Any, value: Any) -> None:
            (struct.d if kind is float else struct.q)[word] = kind(value)

        # A step from Python reads several of these, so each reader is as short as can be.
        readers = {
            float: lambda struct: struct.d[word],
            int: lambda struct: struct.q[word],
            bool: lambda struct: struct.q[word] != 0,
        }
        super().__init__(readers[kind], write)
        self.word, self.kind = word, kind


class Reference:
    """Has no `__get__`, so reading it is an ordinary look-up in the instance."""

    def __init__(self, word: int, name: str) -> None:
        self.word, self.name = word, name

    def __set__(self, struct: Struct, value: Any) -> None:
        held = struct.__dict__
        shape = shape_of(value) if self.name in held or isinstance(value, np.ndarray) else None
        if self.name in held and shape != shape_of(held[self.name]):
            raise TypeError(f"{self.name} cannot change its type: compiled code would misread it")
        if shape == _VECTOR and not has_room(value):
            value = floats(len(value), value)
        if isinstance(value, np.ndarray) and not _is_addressable(value):
            raise TypeError(f"{self.name} must be a C-contiguous vector or matrix")
        held[self.name] = value
        if isinstance(value, Struct):
            held["q"][self.word] = value.__dict__["address"]
            return
        if isinstance(value, tuple):
            value = np.array([each.address for each in value], np.int64)
            held.setdefault("tuples", {})[self.name] = value
        for word, number in enumerate((address_of(value), *value.shape), self.word):
            held["q"][word] = number


def _is_addressable(array: np.ndarray[Any, Any]) -> bool:
    return array.flags.c_contiguous and array.flags.aligned and array.ndim <= 2


def shape_of(value: Any) -> Hashable:
    """All that compiled code assumes about a value: equal shapes share their machine code."""
    if isinstance(value, Struct):
        held = value.__dict__
        return (type(value), *(shape_of(held[name]) for name in value.references))
    if isinstance(value, tuple):
        (shape,) = {shape_of(each) for each in value}
        return (tuple, shape, len(value))
    return (np.ndarray, value.dtype.char, value.ndim)


def walk(root: Struct, transient: bool = True) -> Iterator[tuple[str, Struct]]:
    """Each struct under `root` once, with a path to it such as "player.followers.0."."""
    waiting, seen = [("", root)], {id(root)}
    for path, struct in waiting:
        yield path, struct
        for name in struct.references:
            value = struct.__dict__[name]
            if isinstance(value, np.ndarray) or (not transient and name in struct.transient):
                continue
            members = enumerate(value) if isinstance(value, tuple) else [(None, value)]
            for place, member in members:
                if id(member) not in seen:
                    seen.add(id(member))
                    waiting.append((f"{path}{name}.{'' if place is None else f'{place}.'}", member))
