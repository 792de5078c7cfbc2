"""Vectors of 16 numbers for numba kernels.

LLVM lowers them to whatever SIMD the processor has, so kernels need not hope that a loop is
vectorised. Arithmetic is plain IEEE with no fused or reordered steps, and gives the same bits on
every machine. Operators work lane by lane; a scalar operand takes the vector's type.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import intrinsic, lower_builtin, models, register_model

WIDTH = 16
Lanes = Any
_INDEX = ir.IntType(32)


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        self.real = isinstance(dtype, types.Float)
        super().__init__(name=f"lanes({dtype})")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: _LanesType) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, WIDTH))


def _splat(context: Any, builder: Any, value: Any, given: Any, wanted: _LanesType) -> Any:
    if isinstance(given, _LanesType):
        return value
    empty = ir.Constant(context.get_value_type(wanted), None)
    first = builder.insert_element(
        empty, context.cast(builder, value, given, wanted.dtype), _INDEX(0)
    )
    return builder.shuffle_vector(first, empty, ir.Constant(ir.VectorType(_INDEX, WIDTH), None))


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    shape = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, shape, name), values)


def _common(operands: Any) -> _LanesType | None:
    found = {operand for operand in operands if isinstance(operand, _LanesType)}
    return found.pop() if len(found) == 1 else None


def _define(function: Any, emit: Callable[..., Any], *, compares: bool = False) -> None:
    class Template(AbstractTemplate):  # type: ignore[misc]
        def generic(self, operands: Any, _: Any) -> Any:
            lanes = _common(operands)
            if lanes is None:
                return None
            result = _LanesType(types.boolean) if compares else lanes
            return result(*map(types.unliteral, operands))

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lanes = _common(signature.args)
        assert lanes is not None
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, lanes.real, *(_splat(context, builder, *p, lanes) for p in pairs))

    infer_global(function)(Template)
    for operands in (
        (_LanesType, _LanesType),
        (_LanesType, types.Number),
        (types.Number, _LanesType),
    ):
        lower_builtin(function, *operands)(lower)


def _arithmetic(name: str) -> Callable[..., Any]:
    return lambda builder, real, a, b: getattr(builder, "f" * real + name)(a, b)


def _comparison(sign: str) -> Callable[..., Any]:
    return lambda builder, real, a, b: (builder.fcmp_ordered if real else builder.icmp_signed)(
        sign, a, b
    )


def _choice(sign: str) -> Callable[..., Any]:
    return lambda builder, real, a, b: builder.select(_comparison(sign)(builder, real, a, b), a, b)


def lesser(a: Lanes, b: Lanes) -> Lanes:
    """The lane-wise minimum; inside kernels only."""


def greater(a: Lanes, b: Lanes) -> Lanes:
    """The lane-wise maximum; inside kernels only."""


for _function, _name in {
    operator.add: "add", operator.sub: "sub", operator.mul: "mul", operator.truediv: "div",
    operator.and_: "and_", operator.or_: "or_", operator.xor: "xor",
    operator.lshift: "shl", operator.rshift: "lshr",
}.items():  # fmt: skip
    _define(_function, _arithmetic(_name))
for _function, _name in {
    operator.lt: "<", operator.le: "<=", operator.gt: ">", operator.eq: "==", operator.ne: "!=",
}.items():  # fmt: skip
    _define(_function, _comparison(_name), compares=True)
_define(lesser, _choice("<"))
_define(greater, _choice(">"))


def _primitive(definition: Callable[..., Any]) -> Callable[..., Any]:
    return intrinsic(definition)  # type: ignore[no-any-return]


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    return builder.gep(context.make_array(kind)(context, builder, array).data, [index])


@_primitive
def load(_: Any, array: Any, start: Any) -> Any:
    """16 values from a contiguous array, at a flat index."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = context.get_value_type(signature.return_type)
        address = _address(context, builder, array, *values)
        return builder.load(builder.bitcast(address, vector.as_pointer()), align=1)

    return _LanesType(array.dtype)(array, types.intp), emit


@_primitive
def store(_: Any, array: Any, start: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        vector = _splat(context, builder, values[2], lanes, _LanesType(array.dtype))
        address = _address(context, builder, array, *values[:2])
        builder.store(vector, builder.bitcast(address, vector.type.as_pointer()), align=1)

    return types.void(array, types.intp, lanes), emit


@_primitive
def gather(_: Any, array: Any, indices: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = ir.Constant(context.get_value_type(signature.return_type), None)
        for lane in map(_INDEX, range(WIDTH)):
            index = builder.extract_element(values[1], lane)
            item = builder.load(_address(context, builder, array, values[0], index))
            vector = builder.insert_element(vector, item, lane)
        return vector

    return _LanesType(array.dtype)(array, indices), emit


@_primitive
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start fetching the cache line at a flat index. An index out of range does no harm."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = builder.bitcast(_address(context, builder, array, *values), cgutils.voidptr_t)
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, *map(_INDEX, (0, 3, 1)))

    return types.void(array, types.intp), emit


@_primitive
def lane_numbers(_: Any) -> Any:
    """0, 1, ..., 15."""
    numbers = ir.Constant(ir.VectorType(_INDEX, WIDTH), list(range(WIDTH)))
    return _LanesType(types.int32)(), lambda *_: numbers


@_primitive
def convert(_: Any, value: Any, dtype: Any) -> Any:
    """Convert each lane to `dtype`, or copy a scalar to every lane. Integers widen unsigned."""
    wanted = _LanesType(dtype.instance_type)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if not isinstance(value, _LanesType):
            return _splat(context, builder, values[0], value, wanted)
        if value.real != wanted.real:
            name = "fptosi" if value.real else "sitofp"
        elif value.dtype.bitwidth < wanted.dtype.bitwidth:
            name = "fpext" if value.real else "zext"
        else:
            name = "fptrunc" if value.real else "trunc"
        return getattr(builder, name)(values[0], context.get_value_type(wanted))

    return wanted(value, dtype), emit


@_primitive
def view(_: Any, lanes: Any, dtype: Any) -> Any:
    """The same bits as another type of the same width."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.bitcast(values[0], context.get_value_type(signature.return_type))

    return _LanesType(dtype.instance_type)(lanes, dtype), emit


@_primitive
def where(_: Any, mask: Any, yes: Any, no: Any) -> Any:
    lanes = _common([yes, no])
    assert lanes is not None

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values[1:], (yes, no), strict=True)
        return builder.select(values[0], *(_splat(context, builder, *p, lanes) for p in pairs))

    return lanes(mask, yes, no), emit


def _float_function(name: str) -> Callable[..., Any]:
    def definition(_: Any, lanes: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            full_name = f"llvm.{name}.v{WIDTH}f{lanes.dtype.bitwidth}"
            return _call(builder, full_name, values[0].type, values[0])

        return lanes(lanes), emit

    return _primitive(definition)


absolute = _float_function("fabs")
square_root = _float_function("sqrt")


@_primitive
def count(_: Any, mask: Any) -> Any:
    """How many lanes are true."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        bits = builder.bitcast(values[0], ir.IntType(WIDTH))
        return builder.ctpop(builder.zext(bits, ir.IntType(64)))

    return types.int64(mask), emit


@_primitive
def compress(_: Any, mask: Any, lanes: Any) -> Any:
    """The integers in the true lanes, moved to the front, and then zeros."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        name, kind = (
            f"llvm.experimental.vector.compress.v{WIDTH}i{lanes.dtype.bitwidth}",
            values[1].type,
        )
        return _call(builder, name, kind, values[1], values[0], ir.Constant(kind, None))

    return lanes(mask, lanes), emit


@_primitive
def popcount(_: Any, word: Any) -> Any:
    """How many bits of a scalar are set."""
    return types.int64(types.uint64), lambda _, builder, __, values: builder.ctpop(values[0])


def _scan(builder: Any, vector: Any, combine: Callable[[Any, Any], Any], filler: Any) -> Any:
    for distance in 1, 2, 4, 8:
        order = [lane - distance if lane >= distance else WIDTH + lane for lane in range(WIDTH)]
        picks = ir.Constant(ir.VectorType(_INDEX, WIDTH), order)
        vector = combine(vector, builder.shuffle_vector(vector, filler, picks))
    return vector


@_primitive
def running_sum(_: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _scan(builder, values[0], builder.fadd, ir.Constant(values[0].type, None))

    return lanes(lanes), emit


@_primitive
def largest(_: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        best = _scan(builder, values[0], lambda a, b: _choice(">")(builder, True, a, b), values[0])
        return builder.extract_element(best, _INDEX(WIDTH - 1))

    return lanes.dtype(lanes), emit
